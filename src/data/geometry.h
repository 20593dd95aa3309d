/* How the common kinds of op change a shape. Nothing here knows a file format or reads an attribute. */
#pragma once

#include "data/dims.h"

/* Plain numbers, such as axes or strides, of which some may not be known. */
struct integers {
    bool has_count;
    int count;
    int64_t at[2 * LIMIT_INFERRED_RANK]; /* enough for padding at both ends */
    uint32_t unknown;                    /* a bit for each */
};

static inline bool integers_known(const struct integers *list)
{
    return list->has_count && !list->unknown;
}

static inline bool integer_known(const struct integers *list, int index)
{
    return index < list->count && !(list->unknown >> index & 1U);
}

/* A bit for each axis listed. False if one is unknown or out of range. */
bool axes_mask(const struct integers *axes, int rank, uint32_t *mask);
struct integers integers_without(const struct integers *list, const struct integers *removed);

struct dims dims_broadcast(struct dims a, struct dims b);
/* The axes of the broadcast result over which a gradient is summed to get the gradient of `a`. */
struct integers axes_broadcast(struct dims a, struct dims b);
/* The leading axes broadcast. */
struct dims dims_matmul(struct dims a, struct dims b, bool transpose_a, bool transpose_b);
struct dims dims_einsum(struct bytes equation, const struct dims *operands, size_t count);
struct dims dims_reduce(struct dims d, const struct integers *axes, bool keep_axes);
/* Works out a size that `target` leaves unknown from the number of elements. */
struct dims dims_reshape(struct dims d, struct dims target);
/* No axes means every axis of size 1. */
struct dims dims_squeeze(struct dims d, const struct integers *axes);
struct dims dims_transpose(struct dims d, const struct integers *order);
struct dims dims_concat(struct dims a, struct dims b, int64_t axis);
struct dims dims_gather(struct dims from, struct dims indices, int64_t axis, int64_t batch_axes);
/* The last axis of `indices` runs over the leading axes of `from`. */
struct dims dims_gather_nd(struct dims from, struct dims indices);
/* `amounts` has a pair for each axis. */
struct dims dims_pad(struct dims d, const struct integers *amounts);
struct dims dims_tile(struct dims d, struct dims multiples);

/* A convolution's or a pool's window along one axis. */
struct window {
    int64_t size, stride, dilation;
    int64_t before, after; /* padding */
    bool is_same;          /* instead, padded so that every stride has a result */
};

int64_t window_positions(int64_t size, struct window w);

/* Python's begin:end:stride. An end that is not given is the furthest in that direction. */
struct index_range {
    int64_t begin, end, stride;
    bool has_begin, has_end;
};

/* How many of `size` elements the range selects. If `size` is known, *first is the index of the first. */
int64_t range_length(struct index_range r, int64_t size, int64_t *first);
/* The length of Python's range(begin, end, stride): nothing wraps or is clamped. */
int64_t steps_between(int64_t begin, int64_t end, int64_t stride);
