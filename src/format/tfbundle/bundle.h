/* The index of a TensorFlow checkpoint: which tensors it has, and where in its shards they lie. */
#pragma once

#include "checkpoint.pb-c.h"
#include "format/weights.h"
#include "io/source.h"

/* The `details` of the weights. */
struct bundle {
    uint32_t shard_count;
};

/* A box within a tensor, stored in row-major order. An entry's `location` is an array of these. */
struct bundle_piece {
    const int64_t *start; /* NULL for the origin */
    struct shape shape;
    uint32_t shard, checksum;
    struct extent place;
};

static inline const struct bundle_piece *bundle_pieces(const struct weights_entry *e)
{
    return e->location;
}

/* Appends the key under which a part of a tensor is kept. */
void bundle_part_key(struct buffer *out, struct bytes key, const Pb__BundleEntry__Slice *slice);

/* Returns whether the index is usable. *err is the first thing that went wrong, and is otherwise empty. */
bool bundle_read_index(struct weights *w, struct source *index, struct error *err);
/* The entry that holds the graph of objects; NULL in TensorFlow 1. */
const struct weights_entry *bundle_object_graph(const struct weights *w);
/* Names the entries after a TensorFlow 2 checkpoint's serialized graph of objects. */
bool bundle_take_names(struct weights *w, struct bytes object_graph, struct error *err);

/* Appends the prefix that a `checkpoint` text file gives as the latest. */
bool bundle_parse_state(struct bytes file, struct buffer *latest, struct error *err);
