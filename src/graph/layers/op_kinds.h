/* What an op does for a layer. */
#pragma once

#include "graph/graph.h"

/* A layer is named after the op whose role comes last here. */
enum role {
    ROLE_PASSES,   /* gives its input as it is */
    ROLE_PREPARES, /* belongs to the op that uses it */
    ROLE_REARRANGES,
    ROLE_ARITHMETIC,
    ROLE_REDUCES,
    ROLE_ACTIVATES,
    ROLE_OTHER,
    ROLE_POOLS,
    ROLE_NORMALIZES,
    ROLE_MULTIPLIES,
};

/* How its multiply-adds are counted, and its settings read. */
enum product { NO_PRODUCT, MATRIX_PRODUCT, EINSUM, CONVOLUTION, DEPTHWISE, TRANSPOSED_CONVOLUTION, UNCOUNTED_PRODUCT };

struct op_kind {
    const char *type; /* what a layer of it is called; NULL for the op's own name */
    enum role role;
    enum product product;
    const char *ops; /* separated by spaces */
};

/* `index` starts zeroed; free it with map_free. */
const struct op_kind *op_kind_of(const struct node *n, struct map *index);
