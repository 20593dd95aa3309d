/* Turns any part of a drawing into antialiased pixels. Parts that are made apart join without a seam. */
#pragma once

#include "draw/vector/drawing.h"

struct raster {
    int left, top, width, height; /* in the drawing */
    struct rgba *pixels;          /* by rows; zeroed where nothing is drawn */
};

/* The caller frees the pixels. */
struct raster raster_of(const struct drawing *d, int left, int top, int width, int height);
