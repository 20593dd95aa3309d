/* Snappy's raw format, in which some builds of TensorFlow compress the blocks of a checkpoint's index. */
#pragma once

#include "base/buffer.h"

/* Replaces what `out` holds. False if the bytes are malformed or would expand to more than `most`. */
bool snappy_expand(struct bytes in, size_t most, struct buffer *out);
