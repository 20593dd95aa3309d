/* A grid of colours over an area. Real pixels show it at any size. Without them it has two squares to a cell, shown in
 * coloured half blocks, or by a ramp of characters where there are fewer than 256 colours. */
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
    struct drawing *drawing; /* NULL when painting in cells */
};

/* For a share from 0 to 1. */
struct pixel heat_pixel(double share);

/* In cells. */
struct pixels pixels_start(struct area a);
/* The finest grid that is worth working out for an area. Where `real`, it may be made coarser. */
struct pixel_grid {
    int width, height;
    bool real;
};

struct pixel_grid pixel_grid_for(struct area a);
struct pixels pixels_start_on(struct area a, struct pixel_grid grid);
/* What falls outside the picture is left out. */
void pixels_set(const struct pixels *p, int x, int y, struct pixel pixel);
/* Paints the picture and frees it. */
void pixels_finish(const struct pixels *p, enum ramp ramp);
