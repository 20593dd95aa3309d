/* A picture of two by four dots to a cell, shown in Braille, or in the ASCII character that is closest in shape. */
#pragma once

#include "draw/theme.h"

enum { DOTS_ACROSS = 2, DOTS_DOWN = 4 };

/* A cell has one colour, so it shows only the highest layer that touches it. */
enum layer { LAYER_NONE, LAYER_SUPERSEDED, LAYER_BAND, LAYER_RAW, LAYER_LINE, LAYER_FOCUS, LAYER_BROKEN };

struct ink {
    struct style style;
    enum layer layer;
    uint8_t dashes; /* which columns of every eight are left blank, as bits */
};

struct dots {
    struct area area;
    int width, height; /* in dots */
    struct dot_cell *cells;
};

struct dots dots_start(struct area a);
/* Fills a column between two heights, in dots from the top. What falls outside the picture is left out. */
void dots_column(struct dots *d, int x, double y0, double y1, const struct ink *ink);
/* Whole dots from the top, within the picture. A column is left blank if top > bottom. */
struct dot_span {
    int16_t top, bottom;
};

/* As dots_column for every column of the picture, and far faster. */
void dots_spans(struct dots *d, const struct dot_span *spans, const struct ink *ink);
/* x0 may not be greater than x1. */
void dots_line(struct dots *d, double x0, double y0, double x1, double y1, const struct ink *ink);
/* The picture so far, to be copied out and back into one of the same size. */
struct bytes dots_bytes(const struct dots *d);
void dots_restore(struct dots *d, struct bytes saved);
/* Paints the picture and frees it. */
void dots_finish(struct dots *d);
