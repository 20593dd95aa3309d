/* A series boiled down to a sparkline. */
#pragma once

#include "model/series.h"

enum { TREND_MAX = 96, TREND_LEVELS = 7, TREND_NONFINITE = -1 };

/* Splits the points evenly among up to `width` cells, and gives each cell's mean as a level from 0 to
 * TREND_LEVELS - 1, or TREND_NONFINITE if it holds a NaN or Inf. Returns the number of cells. */
int trend_levels(const struct series *s, int width, int8_t levels[TREND_MAX]);
/* The character that stands for a level. */
const char *trend_glyph(int8_t level);
