/* A picture of two square pixels to a cell, shown in coloured half blocks, or by a ramp of characters where there are
 * fewer than 256 colours. */
#pragma once

#include "draw/theme.h"

enum { PIXELS_DOWN = 2 };

/* A zeroed one is left unpainted. */
struct pixel {
    uint8_t colour;
    uint8_t density; /* for the ramp */
};

enum ramp {
    RAMP_FINE,  /* many levels from blank, for images */
    RAMP_SHADES /* a few, none of them blank, for charts */
};

struct pixels {
    struct area area;
    int width, height;
    struct pixel *at;
};

/* For a share from 0 to 1. */
struct pixel heat_pixel(double share);

struct pixels pixels_start(struct area a);
/* What falls outside the picture is left out. */
void pixels_set(const struct pixels *p, int x, int y, struct pixel pixel);
/* Paints the picture and frees it. */
void pixels_finish(const struct pixels *p, enum ramp ramp);
