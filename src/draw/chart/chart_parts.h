/* What a chart consists of, whatever it is drawn on: each curve's lines and bands, and the marks. chart_cells.h paints
 * these in characters, and chart_shapes.h as a drawing, which becomes pixels or SVG. */
#pragma once

#include "draw/dots.h"
#include "query/chart/plot.h"

struct chart_look {
    const struct plot *plot; /* computed */
    int dots;                /* the chart's width; a dot has one of the plot's columns, or several */
    int colours;             /* as a canvas has */
    bool impartial;          /* no curve counts as selected */

    /* Set by chart_look_settle. */
    bool crowded;       /* there are so many curves that the unselected ones are subdued */
    bool only_extremes; /* unselected curves show only the extremes of their raw lines */
};

void chart_look_settle(struct chart_look *look);

enum part_kind {
    PART_LINE,
    PART_BAND,    /* from each stroke's lowest value to its highest */
    PART_EXTREMES /* what trace_extremes gives */
};

struct curve_part {
    enum part_kind kind;
    const strokes *strokes; /* NULL for spikes */
    struct style style;     /* dim for parts in the background */
    enum layer layer;
    uint8_t line; /* its style */
    bool thick;
};

enum { MOST_PARTS = 3 };

/* From the lowest layer up. Returns the count. */
size_t curve_parts(const struct chart_look *look, const struct curve *c, bool focused,
                   struct curve_part out[MOST_PARTS]);

/* Spikes are found only when asked for, and left in `scratch`. */
const strokes *part_strokes(const struct curve_part *part, const struct curve *c, strokes *scratch);

enum mark_kind {
    MARK_POINT,          /* the run's symbol, at `value` */
    MARK_ABOVE,          /* the curve is off the top */
    MARK_BELOW,          /* or off the bottom */
    MARK_NAN,            /* or plus infinity; at the top */
    MARK_MORE_NANS,      /* a stretch of NaNs that starts at `since` */
    MARK_MINUS_INFINITY, /* at the bottom */
    MARK_RESTART,        /* on the x axis */
};

struct chart_mark {
    enum mark_kind kind;
    uint32_t colour; /* the run's */
    double x, since; /* in the plot's columns */
    double value;
};

typedef VEC(struct chart_mark) chart_marks;

/* Appends them, the topmost last. */
void chart_find_marks(const struct chart_look *look, chart_marks *out);
/* In the plot's columns; NaN if it is out of view. */
double chart_column_of(const struct plot *plot, double x);
