/* A checkpoint's index: which tensors it has, and where in its shards they lie. Once read it never changes, so any
 * thread may use it. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"
#include "data/tensor.h"
#include "io/source.h"

/* A box within a tensor, stored in row-major order. */
struct bundle_piece {
    const int64_t *start; /* NULL for the origin */
    struct shape shape;
    uint32_t shard, checksum;
    struct extent place;
};

struct bundle_entry {
    struct bytes key;
    struct bytes name; /* the variable's: in TensorFlow 1 the key. Empty if the checkpoint does not say. */
    enum dtype dtype;
    struct shape shape;
    const struct bundle_piece *pieces; /* several for a partitioned variable */
    size_t piece_count;
    uint64_t bytes;    /* that they take up */
    const char *fault; /* if set, why the elements cannot be had; lives for good */
};

/* A zeroed one is empty. Each key and name is followed by a NUL. */
struct bundle {
    struct arena arena;
    const char *prefix; /* the files' paths, up to .index and .data */
    uint32_t shard_count;
    VEC(struct bundle_entry) entries; /* in natural order of key */
    uint64_t bytes;
};

/* Returns whether the index is usable. *err is the first thing that went wrong, and is otherwise empty. */
bool bundle_read_index(struct bundle *b, struct source *index, struct bytes prefix, struct error *err);
/* Names the entries after a TensorFlow 2 checkpoint's serialized graph of objects. */
bool bundle_take_names(struct bundle *b, struct bytes object_graph, struct error *err);
void bundle_free(struct bundle *b);

/* NULL if there is none. */
const struct bundle_entry *bundle_find(const struct bundle *b, struct bytes key);
/* The entry that holds the graph of objects; NULL in TensorFlow 1. */
const struct bundle_entry *bundle_object_graph(const struct bundle *b);
/* Steps through the entries that someone may mean by a name: the one with that key or object path, or else all with
 * that variable's name. `after` is NULL at first. */
const struct bundle_entry *bundle_next_named(const struct bundle *b, struct bytes name,
                                             const struct bundle_entry *after);
/* The key, without the ending that every variable's has in TensorFlow 2. */
struct bytes bundle_entry_path(const struct bundle_entry *e);

/* Appends the prefix that a `checkpoint` text file gives as the latest. */
bool bundle_parse_state(struct bytes file, struct buffer *latest, struct error *err);
