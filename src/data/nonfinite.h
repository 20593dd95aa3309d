/* Finds the NaNs and infinities of a tensor, in constant memory and about as fast as it can be read. Any thread. */
#pragma once

#include "data/tensor_role.h"

#include <stdatomic.h>

/* The two parts of a complex element are counted separately. */
struct nonfinite {
    uint64_t nan, infinite;
    uint64_t first; /* the element that has the first of them, in row-major order */
    double first_value;
};

/* Reads the elements once, in order; none, if the type has only finite values. `cancelled` may be NULL. */
bool nonfinite_find(struct nonfinite *out, const struct tensor *t, const atomic_bool *cancelled, struct error *err);
/* Whether that many NaNs and infinities are a fault in the tensor. A mask is meant to have -inf; telling one by its
 * pattern reads the tensor again, as far as the pattern holds. */
bool nonfinite_is_fault(const struct tensor *t, enum tensor_role role, uint64_t nan, uint64_t infinite);
