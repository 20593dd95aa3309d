/* A tensor's elements, read by index, so that one that declares terabytes or lies in a file is never held whole. */
#pragma once

#include "base/error.h"
#include "data/dtype.h"
#include "data/shape.h"

struct arena;
struct quantization;
struct tensor;

/* How elements that were left in a file are stored. A zeroed one means little-endian, in the graph's own file. */
struct tensor_storage {
    const struct name *file; /* relative to the graph's directory, outside which it is never read; may be NULL */
    uint8_t bits;            /* 2 or 4 if several elements share a byte, the first in its lowest bits; else 0 */
    /* For data that must be decoded whole: sets `stored`, and `data` or `strings`, borrowing nothing from the bytes. */
    bool (*decode)(struct tensor *t, struct bytes bytes, struct arena *arena, struct error *err);
};

/* Everything is borrowed from whatever made the tensor. */
struct tensor {
    enum dtype dtype;
    struct shape shape;
    uint64_t count;
    /* Elements past the stored ones repeat the last of them, or are zero or empty if none is stored. */
    uint64_t stored;
    const uint8_t *data;         /* little-endian elements */
    const struct bytes *strings; /* instead, for DTYPE_STRING */
    /* Instead of `data`: copies stored elements from a file. */
    bool (*fetch)(void *context, uint64_t first, size_t count, uint8_t *out, struct error *err);
    void *context;

    struct extent left_in_file;              /* if not empty, the elements were not read, and are in this range */
    const struct tensor_storage *storage;    /* how those are stored; NULL if the range is a whole TensorProto */
    const char *fault;                       /* if set, why the elements cannot be read; static lifetime */
    const struct quantization *quantization; /* may be NULL */
};

enum { LARGEST_ELEMENT = 16 };

/* Whether its elements can be read directly, without first opening the file that they were left in. */
static inline bool tensor_is_at_hand(const struct tensor *t)
{
    return !t->fault && !t->left_in_file.len;
}

/* Copies elements of a fixed-size type. */
bool tensor_read(const struct tensor *t, uint64_t first, size_t count, uint8_t *out, struct error *err);
/* These two are for a tensor in memory; the number is NaN if the type is not real. */
struct number tensor_number(const struct tensor *t, uint64_t index);
struct bytes tensor_string(const struct tensor *t, uint64_t index);
