/* Reduces points to what a chart can show: for each column, the first, last, lowest and highest value beneath it.
 * Blocks that fall within one column are never unpacked, so the cost follows the width and not the data. */
#pragma once

#include "analysis/x_axis.h"
#include "query/chart/scale.h"
#include "query/chart/smooth.h"

/* Consecutive points that share a column. */
struct stroke {
    double first, last, lo, hi, sum;
    double first_x, last_x; /* in columns, which may lie far outside the chart */
    uint32_t count;
    int16_t column; /* -1 for all that is left of the chart, and `columns` for all that is right of it */
    bool joined;    /* a line leads here from the stroke before */
};

typedef VEC(struct stroke) strokes;

/* Values that have no place on the y axis. */
enum off_scale { OFF_NAN = 1, OFF_PLUS_INFINITY = 2, OFF_MINUS_INFINITY = 4, OFF_NOT_POSITIVE = 8 };

struct trace_frame {
    struct x_axis x_axis;
    struct scale x;
    int columns;
    bool log_y;
};

struct trace {
    strokes raw, smoothed;
    struct range range;     /* of the values in view */
    VEC(uint8_t) off_scale; /* for each column, a set of enum off_scale */
};

/* `smoothing` may be NULL, or cover only the start of the chain. Blocks that are also in `except` are left out. */
void trace_build(struct trace *t, const struct chain *chain, const struct chain *except,
                 const struct smoothing *smoothing, const struct trace_frame *frame);
/* Sets `range`, for a trace that was made some other way. */
void trace_measure(struct trace *t, int columns);
/* Leaves in `out` the raw strokes that lie unusually far from the smoothed line at this zoom, joined to that line. This
 * only thins out a picture; analysis/spike.h defines spikes. */
void trace_extremes(const struct trace *t, strokes *out);
void trace_free(struct trace *t);
