/* A shape that the user gives an input, in place of one with dynamic sizes. */
#pragma once

#include "base/vec.h"
#include "data/dims.h"

struct fixed_shape {
    const struct name *node; /* of the top level, whose output 0 is the input */
    struct dims dims;
};

typedef VEC(struct fixed_shape) fixed_shapes;
