/* The names that someone may have meant by one that does not exist. */
#pragma once

#include "base/buffer.h"
#include "base/name.h"

enum { NEAREST_KEPT = 5 };

/* Start with only `wanted` set. */
struct nearest {
    struct bytes wanted;
    struct near_name {
        const struct name *name;
        size_t distance;
    } best[NEAREST_KEPT]; /* the nearest first */
    size_t count;
};

/* Keeps the name if it is a slip of the fingers away, in whole or without its outer scopes, or holds what is wanted. */
void nearest_offer(struct nearest *n, struct bytes name);
/* "a, b or c". */
void nearest_describe(struct buffer *out, const struct nearest *n);
