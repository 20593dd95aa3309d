/* safetensors and PyTorch files made by hand. A pickle is written into a buffer, an op at a time. */
#pragma once

#include "base/buffer.h"

/* Appends the start of a file: the header's length, and the header. */
void safetensors_put_header(struct buffer *out, struct bytes json);

void pickle_put_text(struct buffer *out, const char *text);
void pickle_put_integer(struct buffer *out, int64_t value);

/* A view, of float32 and of two axes, of the storage with that key. */
struct written_view {
    const char *key;
    int64_t stored, offset, sizes[2], strides[2];
};

void pickle_put_view(struct buffer *out, struct written_view view);
/* Writes an archive with the pickle, and one storage whose key is "0". */
void torch_file_write(const char *path, struct bytes pickle, struct bytes storage);
