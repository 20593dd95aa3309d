/* The frame of any chart: a labelled y axis on the left and a labelled x axis below. */
#pragma once

#include "draw/theme.h"
#include "query/chart/scale.h"

enum { AXIS_ROWS = 2, USUAL_GUTTER = 7 };

/* Columns that the y labels and the axis line need, for a chart with this many rows in all. */
int axes_gutter(const struct scale *y, int height);
/* Where the data goes. */
struct area axes_inside(struct area a, int gutter);
void axes_draw(struct area a, int gutter, const struct scale *x, enum tick_style x_style, const struct scale *y);
void axes_draw_x(struct area a, struct area inside, int gutter, const struct scale *x, enum tick_style style);

/* The x of a value, in dots from the left of `inside`, measured to the dot's middle. */
double axes_dot_x(struct area inside, const struct scale *x, double value);
/* A y scale with its division and logarithms worked out once for a whole picture. */
struct y_mapping {
    double origin, factor;
    bool log;
};

/* For a picture that is `dots` high. */
struct y_mapping y_mapping_for(const struct scale *y, int dots);

/* Keeps the arithmetic of a line that leaves the chart finite. */
#define AXES_FAR_AWAY 1e9

/* The y of a value, in dots from the top, measured to the dot's middle. */
static inline double axes_dot_y(const struct y_mapping *m, double value)
{
    const double at = m->log ? log(value) : value / 2;
    return CLAMP((m->origin - at) * m->factor + 0.5, -AXES_FAR_AWAY, AXES_FAR_AWAY);
}

/* A drawing, measured in dots as the axes measure it. */
struct dot_frame {
    struct drawing *drawing; /* NULL if the area has no real pixels */
    int across, down;
};

/* In pixels, from a position along the x axis (0 to 1), and from a value. */
double frame_x(const struct dot_frame *f, double position);
double frame_y(const struct dot_frame *f, const struct y_mapping *y, double value);
/* Draws faint grid lines at the ticks. */
void frame_rule(const struct dot_frame *f, const struct scale *y, const struct ticks *ticks);

/* Covers the inside of a chart with a drawing that has grid lines, if the area has real pixels. */
struct dot_frame axes_frame(struct area inside, const struct scale *y);
