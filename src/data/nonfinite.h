/* Finds the NaNs and infinities of a tensor, in constant memory and about as fast as it can be read. Any thread. */
#pragma once

#include "data/tensor.h"

#include <stdatomic.h>

/* The two parts of a complex element are counted separately. */
struct nonfinite {
    uint64_t nan, infinite;
    uint64_t first; /* the element that has the first of them, in row-major order */
    double first_value;
};

/* Reads the elements once, in order; none, if the type has only finite values. `cancelled` may be NULL. */
bool nonfinite_find(struct nonfinite *out, const struct tensor *t, const atomic_bool *cancelled, struct error *err);
