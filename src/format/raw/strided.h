/* Reads in row-major order a view whose elements lie in another, such as a transposed matrix. It gathers a box of
 * elements at a time in the order of the file, so that memory is bounded and few reads are needed. */
#pragma once

#include "base/arena.h"
#include "data/shape.h"
#include "io/source.h"

/* Set the first five fields, and zero the rest. */
struct strided {
    struct source *source;
    uint64_t start; /* of the first element */
    size_t size;    /* of an element */
    struct shape shape;
    const int64_t *strides; /* in elements, for which strided_span succeeds */

    struct buffer box;
    uint64_t box_first; /* the index of its first element */
};

bool strided_is_row_major(struct shape shape, const int64_t *strides);
const int64_t *strided_column_major(struct shape shape, struct arena *arena);
/* The elements from the first to the last of a view that is not empty. False for a negative stride or an overflow. */
bool strided_span(struct shape shape, const int64_t *strides, uint64_t *out);

/* False if the source ends first. */
bool strided_read(struct strided *v, uint64_t first, size_t count, uint8_t *out);
void strided_free(struct strided *v);
