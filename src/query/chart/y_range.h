/* Chooses what a chart's y axis covers. */
#pragma once

#include "query/chart/plot.h"

/* Sets `y`, `clipped` and each curve's `is_clipped`, from the curves' traces. */
void y_range_choose(struct plot *p);
