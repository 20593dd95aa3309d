/* A tensor's shape, as far as it is known. */
#pragma once

#include "base/buffer.h"

/* A zeroed one has an unknown rank. The sizes are borrowed; -1 is an unknown size. */
struct shape {
    const int64_t *sizes;
    uint32_t rank;
    bool has_rank;
};

#define SCALAR_SHAPE ((struct shape){.has_rank = true})

/* False if any size is unknown or the product does not fit in 63 bits. */
bool shape_count(struct shape s, uint64_t *count);
bool shape_equal(struct shape a, struct shape b);
/* Whichever says more; the first if they say as much. */
struct shape shape_better(struct shape a, struct shape b);
/* [?,8], with `unknown` for an unknown size or rank: "?" for people and "null" for JSON. */
void shape_format(struct buffer *out, struct shape s, const char *unknown);
