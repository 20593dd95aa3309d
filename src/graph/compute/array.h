/* A tensor held in memory, of which some elements may not be known. */
#pragma once

#include "data/geometry.h"
#include "data/tensor.h"

/* Everything is borrowed. The shape is fully known. */
struct array {
    enum dtype dtype;
    struct shape shape;
    size_t count;
    uint8_t *data; /* row-major, laid out as in a tensor; a string is a struct bytes */
    /* NULL if every element is known. Otherwise one mark for each element: 0 if it is known, else SIZE_UNKNOWN or the
     * symbol of the size that it equals. The data of an unknown element is meaningless. */
    int64_t *unknown;
};

/* 0 for a type that no array can hold. */
size_t array_element_size(enum dtype dtype);
/* Zeroed. The caller has checked that the shape is known and its size acceptable. */
struct array *array_new(enum dtype dtype, struct shape shape, struct arena *arena);
/* Copies the elements of a tensor of the same type and shape. False if they are not in memory. */
bool array_read(struct array *a, const struct tensor *t);
bool array_equal(const struct array *a, const struct array *b);

static inline bool array_knows(const struct array *a, size_t index)
{
    return !a->unknown || !a->unknown[index];
}

/* For the real types. */
struct number array_number(const struct array *a, size_t index);
/* Whether array_store can write the type. */
bool array_can_store(enum dtype dtype);
/* Converts as a cast does. False for a float that the integer type cannot hold. */
bool array_store(struct array *a, size_t index, struct number n);

/* These take NULL for an array of which nothing is known. */

/* False unless the element exists, is an integer and is known. */
bool array_integer(const struct array *a, size_t index, int64_t *out);
/* An element as a size; unknown if it is negative. */
int64_t array_size(const struct array *a, size_t index);
struct integers array_integers(const struct array *a);
