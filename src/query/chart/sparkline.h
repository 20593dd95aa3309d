/* A series reduced to a sparkline. */
#pragma once

#include "model/series.h"

enum { SPARKLINE_MAX = 96, SPARKLINE_LEVELS = 7, SPARKLINE_NONFINITE = -1 };

/* Splits the points evenly among up to `width` cells, and gives each cell's mean, or its spike, as a level from 0 to
 * SPARKLINE_LEVELS - 1, or SPARKLINE_NONFINITE if it holds a NaN or Inf. Returns the number of cells. */
int sparkline_levels(const struct series *s, int width, int8_t levels[SPARKLINE_MAX]);
/* The character for a level. */
const char *sparkline_glyph(int8_t level);
