/* "Did you mean" suggestions for a name that does not exist. */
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

/* Keeps the name if it is a typo away from `wanted`, with or without its outer scopes, or contains `wanted`. */
void suggest_offer(struct suggestions *s, struct bytes name);
/* "a, b or c". */
void suggest_describe(struct buffer *out, const struct suggestions *s);
