/* A picture as a list of shapes, over an optional bitmap. It is cheap to make, and owns all that it holds. raster.h
 * turns it into pixels, and svg.h into a figure. */
#pragma once

#include "base/vec.h"

#include <stdbool.h>
#include <stdint.h>

/* Not premultiplied. */
struct rgba {
    uint8_t red, green, blue, alpha;
};

struct brush {
    struct rgba colour;
    float width;   /* of lines, in pixels; 0 leaves a shape without an outline */
    uint32_t line; /* a line style of theme.h */
};

/* In pixels from the top left. */
struct vertex {
    float x, top, bottom;
    float along; /* distance along the line; 0 at the start of each piece */
};

enum shape_kind {
    SHAPE_RIBBON, /* a line, filled wherever its top and bottom differ */
    SHAPE_POLYGON /* small, and without an outline; only the tops count */
};

struct shape_span {
    enum shape_kind kind;
    struct brush brush;
    uint32_t first, count; /* of the vertices */
    float left, right, top, bottom;
};

struct bitmap {
    struct rgba *pixels;
    int width, height;
    double left, top, scale_x, scale_y; /* its position, and its pixel size in the drawing's pixels */
};

struct drawing {
    int width, height;
    double unit; /* the width of a thin line */
    struct bitmap bitmap;
    VEC(struct shape_span) shapes;
    VEC(struct vertex) vertices;

    /* The last point of the current ribbon, before clipping. */
    struct {
        double x, top, bottom;
        bool down;
    } pen;
};

void drawing_free(struct drawing *d);
/* Hashes each vertical strip of `strip_width` pixels, from the left. A hash stays the same while nothing in its strip
 * changes. The caller frees them. */
uint64_t *drawing_hash_strips(const struct drawing *d, int strip_width);

/* Gives the drawing a transparent bitmap that is stretched over all of it. */
struct bitmap *drawing_bitmap(struct drawing *d, int width, int height);

/* Starts a shape, to which the next calls add. */
void drawing_start(struct drawing *d, enum shape_kind kind, struct brush brush);
/* Any finite place will do: what lies far outside the drawing is cut off. */
void drawing_add(struct drawing *d, double x, double top, double bottom);
/* Leaves a gap before the next point. */
void drawing_break_line(struct drawing *d);

/* Pixels that are drawn and then left out, in turn, by a brush's line style. Solid lines leave out none. */
struct dash {
    float on, off;
};

struct dash drawing_dash(const struct drawing *d, struct brush brush);
