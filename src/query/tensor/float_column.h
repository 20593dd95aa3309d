/* Floats in NumPy's notation: the fewest digits that tell each from its neighbours, up to eight after the point. */
#pragma once

#include "base/buffer.h"
#include "data/dtype.h"

enum float_part { FLOAT_WHOLE, FLOAT_REAL_PART, FLOAT_IMAGINARY_PART };

/* How the elements of one array are written, so that their points line up. */
struct float_column {
    enum dtype type;
    bool is_imaginary, is_scientific;
    int before, after, exponent; /* columns before the point, digits after it, and digits of the exponent */
};

/* `first` is the first of `count` elements of the type, or the imaginary half of that. */
struct float_column float_column_fit(enum dtype type, const uint8_t *first, size_t count, enum float_part part);
void float_column_put(struct buffer *out, const struct float_column *c, const uint8_t *element);
/* With every digit, as for a tensor of rank 0. */
void float_put_alone(struct buffer *out, enum dtype type, const uint8_t *element, enum float_part part);
