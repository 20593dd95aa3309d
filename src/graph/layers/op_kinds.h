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

/* How its multiply-adds are counted, and its details read. */
enum product { NO_PRODUCT, MATRIX_PRODUCT, EINSUM, CONVOLUTION, DEPTHWISE, TRANSPOSED_CONVOLUTION, UNCOUNTED_PRODUCT };

struct op_kind {
    const char *type; /* what a layer of it is called; NULL for the op's own name */
    enum role role;
    enum product product;
    const char *ops; /* separated by spaces; NULL ends a table */
};

struct finder;

/* What the layers need to know of a dialect. Its functions are built from those in finder.h. */
struct layer_dialect {
    const struct op_kind *kinds; /* the first is for ops that pass their input on */
    /* Of an op whose kind has a product; may be UNKNOWN_COUNT. */
    uint64_t (*multiply_adds)(const struct finder *f, const struct node *n);
    /* Appends what the layer's main op says of it, such as its window. */
    void (*add_details)(struct buffer *out, const struct finder *f, const struct node *n);
};

extern const struct layer_dialect onnx_layers, tflite_layers;

const struct layer_dialect *layer_dialect_of(const struct graph *g);

/* `index` starts zeroed; free it with map_free. */
const struct op_kind *op_kind_of(const struct graph *g, const struct node *n, struct map *index);
