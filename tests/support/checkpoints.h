/* Checkpoint indices made by hand, for what TensorFlow would never write. Keys must be added in bytewise order. */
#pragma once

#include "base/buffer.h"
#include "data/dtype.h"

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
