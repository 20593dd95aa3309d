/* Turns any part of a drawing into antialiased pixels. Parts that are rendered separately join without a seam. */
#pragma once

#include "draw/vector/drawing.h"

struct raster {
    int left, top, width, height; /* in the drawing */
    struct rgba *pixels;          /* by rows; zeroed where nothing is drawn */
};

/* Rendering is incremental, since a part may have enough shapes to delay the response to a key. */
struct raster_job {
    struct raster raster; /* the caller frees its pixels */
    size_t shapes_done;
};

struct raster_job raster_start(const struct drawing *d, int left, int top, int width, int height);
/* Draws at least one shape. False if it stopped for the clock_steady deadline. */
bool raster_continue(struct raster_job *job, const struct drawing *d, double deadline);
