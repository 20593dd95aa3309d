/* Several runs as one curve: their mean, and a band around it.
 *
 * Runs are aligned on the x axis. Where a run has no point, its value is interpolated linearly between the points on
 * either side. A run counts only from its first point to its last, and not where it is NaN or Inf. */
#pragma once

#include "analysis/moments.h"
#include "query/chart/plot.h"

/* From the members' lines: leaves the mean in `smoothed`, and the band in `raw`. */
void band_build(struct trace *out, const struct curve *members, size_t count, const struct plot *plot);
/* Over the members' unsmoothed values at x, or their last ones if x is NaN. */
struct moments band_at(const struct curve *members, size_t count, double x);
