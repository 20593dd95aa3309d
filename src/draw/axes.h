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

/* In dots from the left or the top of the inside, to the dot's middle. */
double axes_dot_x(struct area inside, const struct scale *x, double value);
double axes_dot_y(struct area inside, const struct scale *y, double value);
