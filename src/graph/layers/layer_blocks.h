/* Blocks: runs of layers whose names start alike, as conv2_block1_ or encoder/layer_3/. They nest, and never overlap.
 */
#pragma once

#include "graph/layers/layers.h"

struct layer_block {
    uint32_t first, end; /* its layers */
    uint32_t prefix_len; /* with the separator that ends it */
    bool starts_folded;  /* in a long model, if it repeats an earlier block but is not a stage of repeated blocks */
};

/* By first layer, and outer before inner. */
typedef VEC(struct layer_block) layer_blocks;

layer_blocks layer_blocks_find(const struct layers *l);

static inline struct bytes layer_block_prefix(const struct layers *l, const struct layer_block *b)
{
    return bytes_at(l->each.at[b->first].name->text, b->prefix_len);
}

/* The prefix, without a separator other than a slash. */
static inline struct bytes layer_block_name(const struct layers *l, const struct layer_block *b)
{
    const struct bytes prefix = layer_block_prefix(l, b);
    return bytes_at(prefix.data, prefix.len - (prefix.data[prefix.len - 1] != '/'));
}
