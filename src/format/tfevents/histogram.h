/* A logged histogram, in the old encoding or as a tensor, as one list of buckets. */
#pragma once

#include "data/histogram.h"
#include "format/tfevents/summary.h"

/* Empty buckets are left out. The result lives in the arena and borrows nothing from the value. */
bool histogram_from_value(const struct logged_value *value, struct arena *arena, struct histogram *out,
                          struct error *err);
