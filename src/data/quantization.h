/* How a tensor's integers map to real numbers: scale * (integer - zero point). */
#pragma once

#include "base/buffer.h"

/* Borrowed from the arena of its graph. */
struct quantization {
    const float *scales;
    const int64_t *zero_points;
    uint32_t count; /* of each: 1, or the size of `axis` */
    int32_t axis;
};

/* Appends a short description. Of several scales or zero points, it gives only the range. */
void quantization_describe(struct buffer *out, const struct quantization *q);
