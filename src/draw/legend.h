/* Names each curve of a chart, with its last value, or its exact value at the cursor. */
#pragma once

#include "draw/chart.h"

/* Rows needed to list every curve. */
int legend_height(const struct plot *plot, int width, bool cursor_shown);
/* Lists as many as fit, always including the focused one, and counts the rest. */
void legend_draw(struct area a, const struct plot *plot, struct chart_cursor cursor);
