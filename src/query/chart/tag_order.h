/* The order in which a run's scalars are listed. */
#pragma once

#include "model/series.h"

/* Puts first the series that best shows whether it is learning, then the whole losses, validation's metrics, other
 * losses and the rest, and last what is under system/. Within each part the order stays. Returns how many are in the
 * first two parts. */
size_t tags_put_in_order(const struct series **series, size_t count);
