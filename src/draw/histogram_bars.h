/* Paints one histogram as bars. */
#pragma once

#include "draw/theme.h"
#include "query/histogram/percentiles.h"

void histogram_bars_draw(struct area a, const struct bins *bins, bool log_counts, struct style style);
