/* The names that someone may have meant by one that does not exist. */
#pragma once

#include "base/buffer.h"
#include "base/name.h"

enum { MOST_SUGGESTIONS = 5 };

/* Start with only `wanted` set. */
struct suggestions {
    struct bytes wanted;
    struct near_name {
        const struct name *name;
        size_t distance;
    } best[MOST_SUGGESTIONS]; /* the nearest first */
    size_t count;
};

/* Keeps the name if it is a slip of the fingers away, in whole or without its outer scopes, or holds what is wanted. */
void suggest_offer(struct suggestions *s, struct bytes name);
/* "a, b or c". */
void suggest_describe(struct buffer *out, const struct suggestions *s);
