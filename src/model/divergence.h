/* Whether NaNs and infinities mean that a training is lost. Some are normal, so not every one does. */
#pragma once

#include "model/model.h"

/* For a scalar series: it is a loss that has not always been finite, or another series that has turned so and
 * stayed so. */
bool series_has_diverged(const struct series *s);
/* Trainers that leave NaN losses out of their averages log a loss of 0 once all are NaN. For series_point, the first of
 * those zeros; NO_POINT for any other series. The sign is another series that ends in NaN, or a sudden drop. */
uint64_t series_collapse_at(const struct series *s);
