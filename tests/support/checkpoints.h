/* Checkpoint indices made by hand, for what TensorFlow would never write. Keys must be added in bytewise order. */
#pragma once

#include "base/buffer.h"
#include "data/dtype.h"
#include <stdio.h>

/* A zeroed one is ready. */
struct index_writer {
    struct buffer file, block, handles;
};

struct written_vector {
    enum dtype dtype;
    uint64_t count;
    struct extent place; /* in shard 0 */
    uint32_t checksum;
};

void index_add(struct index_writer *w, struct bytes key, struct bytes value);
/* For one shard. */
void index_add_header(struct index_writer *w);
void index_add_vector(struct index_writer *w, const char *key, struct written_vector vector);
void index_end_block(struct index_writer *w);
/* Leaves the whole index in `file`, for the caller to free. */
void index_finish(struct index_writer *w);
/* Makes a block's checksum right again after its bytes were changed. */
void index_reseal(struct buffer *file, struct extent block);

/* A sound checkpoint of one shard, written a tensor at a time. Any failure aborts. */
struct checkpoint_writer {
    const char *prefix;
    FILE *shard;
    uint64_t offset;
    struct index_writer index;
};

struct checkpoint_writer checkpoint_begin(const char *prefix);
void checkpoint_add(struct checkpoint_writer *w, const char *key, enum dtype dtype, struct bytes elements);
/* The index appears last, and whole. */
void checkpoint_end(struct checkpoint_writer *w);
