/* A tensor's shape, as far as it is known. */
#pragma once

#include "base/buffer.h"
#include "base/name.h"

/* A zeroed one has an unknown rank. The sizes are borrowed. A negative one is unknown: -1, or one with a name. */
struct shape {
    const int64_t *sizes;
    uint32_t rank;
    bool has_rank;
};

#define UNKNOWN_COUNT UINT64_MAX
#define SCALAR_SHAPE ((struct shape){.has_rank = true})

/* The unknown size that a file calls by this name, such as `batch`; -1 if the text would not read as a name. */
int64_t size_named(struct bytes name);
/* NULL for any other size. */
const struct name *size_name(int64_t size);

/* False if any size is unknown or the product does not fit in 63 bits. */
bool shape_count(struct shape s, uint64_t *count);
bool shape_equal(struct shape a, struct shape b);
uint64_t hash_shape(struct shape shape);
/* The more fully known of the two; the first on a tie. */
struct shape shape_better(struct shape a, struct shape b);
/* [?,8], with `unknown` for an unknown size or rank: "?" for people, who also get the sizes' names, and "null"
 * for JSON. */
void shape_format(struct buffer *out, struct shape s, const char *unknown);
