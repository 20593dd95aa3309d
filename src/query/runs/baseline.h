/* Runs measured against one that the user has pinned. */
#pragma once

#include "base/error.h"
#include "model/model.h"

/* The run with this name or title, or at this path, or else the only one that has the text in either. NULL, with the
 * reason, if there is none. */
const struct run *baseline_find(const struct model *m, const struct name *wanted, struct error *err);

/* Where training and validation are logged as two runs, the half of the baseline that corresponds to the run. */
const struct run *baseline_for(const struct run *baseline, const struct run *run);

/* The series' last value minus the baseline's at the same step, which is interpolated between its points. False if the
 * baseline lacks the tag, or has no points on both sides of that step. */
bool baseline_delta(const struct run *baseline, const struct series *s, double *delta);
