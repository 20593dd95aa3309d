/* Which values of a scalar series count as NaN, and whether they mean that the training has failed. The state of a run,
 * the screen's alert, rankings and --check all use this module. Infinities count as NaN throughout. */
#pragma once

#include "model/model.h"

#include <math.h>

/* Indices are for series_point, and NO_POINT if there is no such point. */
struct nan_verdict {
    /* Trainers that leave NaN losses out of their averages log a loss of 0 once all are NaN. This is the first of those
     * zeros. They are recognised when another series ends in NaN, or when the loss drops to 0 abruptly. */
    uint64_t zeros_at;
    int64_t zeros_step; /* of that point; INT64_MAX if there is none */
    uint64_t first_at;  /* the first value that counts as NaN */
    bool ends_in_nan;
};

/* Reads only the series' statistics and its last points, so it is cheap however long the series is. */
struct nan_verdict series_nan_verdict(const struct series *s);

static inline bool nan_verdict_covers(const struct nan_verdict *v, int64_t step, double value)
{
    return !isfinite(value) || (value == 0 && step >= v->zeros_step);
}

/* Some NaNs are normal, as in a skipped fp16 step. They are fatal in a loss that has ever been NaN, and in another
 * series that has turned NaN and stayed so. */
bool series_nan_is_fatal(const struct series *s);
/* Whether they are fatal, and in a loss or a gradient norm. From those, training does not recover. */
bool series_nan_ends_training(const struct series *s);
/* Of the run's series whose NaNs are fatal, the one that had one first; NULL if there is none. */
const struct series *run_first_fatal_nan(const struct run *run);
