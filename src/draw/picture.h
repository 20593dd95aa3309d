/* Paints a decoded image, in real pixels or in half blocks, whichever the area has. A scale is the number of those per
 * image pixel. */
#pragma once

#include "data/picture.h"
#include "draw/pixels.h"

/* The scale at which all of an image just fits in so many cells. It is whole if the image is much enlarged, so that its
 * pixels come out even. */
double picture_fit(struct area a, double width, double height, int columns, int rows);
/* The scale at which each of its pixels is as wide as a cell. */
double picture_cell_scale(struct area a);

/* Which part to show of a picture that is too large for its area. */
struct picture_focus {
    double x, y; /* from 0, with the left or top edge in view, to 1 */
};

/* Paints at the area's top left. */
void picture_draw(struct area a, const struct picture *p, double scale, struct picture_focus focus);
/* Paints in the area's middle, `zoom` times as large as just fits. */
void picture_draw_centred(struct area a, const struct picture *p, double zoom, struct picture_focus focus);
/* The cells that a side of so many pixels takes. */
int picture_columns(struct area a, double width, double scale);
int picture_rows(struct area a, double height, double scale);
