/* Chooses what a chart's y axis covers. */
#pragma once

#include "query/plot.h"

/* Sets `y` and `clipped`, from the curves' traces. */
void yrange_choose(struct plot *p);
