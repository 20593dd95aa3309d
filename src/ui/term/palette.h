/* Chooses a small palette that approximates a picture's colours. */
#pragma once

#include "data/picture.h"
#include "draw/vector/raster.h"

enum { MOST_COLOURS = 255, NO_COLOUR = 255 };

struct palette {
    struct rgb colours[MOST_COLOURS];
    int count;
    uint8_t *indices; /* for each pixel; NO_COLOUR where it is transparent. The caller frees them. */
};

/* Translucent pixels are mixed with the background. */
void palette_choose(struct palette *out, const struct raster *r, struct rgb background, int most);
