/* Paints a decoded image, at a cost that depends on the area alone. */
#pragma once

#include "data/picture.h"
#include "draw/pixels.h"

/* Screen pixels to each of the image's, at which all of it just fits. Whole if it is 1 or more, so that enlarged
 * pixels come out even. */
double picture_fit(double width, double height, int columns, int rows);

/* Which part to show of a picture that is too large for its area. */
struct picture_focus {
    double x, y; /* from 0, with the left or top edge in view, to 1 */
};

/* Paints at the area's top left. */
void picture_draw(struct area a, const struct picture *p, double scale, struct picture_focus focus);
/* The cells that a side of so many pixels takes. */
int picture_columns(double width, double scale);
int picture_rows(double height, double scale);
