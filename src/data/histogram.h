/* How a set of values is spread. */
#pragma once

#include "base/arena.h"
#include "data/logged_value.h"

/* The count is finite and above zero. The edges are as logged, so they may be equal, infinite or NaN. */
struct bucket {
    double left, right, count;
};

struct histogram {
    const struct bucket *buckets; /* borrowed; in the order logged */
    size_t len;
    double count;
    double min, max; /* NaN if there are no buckets */
    bool nonfinite;  /* some value was NaN or infinite, in which case the writer may have counted nothing */
};

/* From a list of limits or a tensor. Empty buckets are left out. The result lives in the arena and borrows nothing from
 * the value. */
bool histogram_from_value(const struct logged_value *value, struct arena *arena, struct histogram *out,
                          struct error *err);
