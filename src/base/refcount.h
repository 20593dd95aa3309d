/* Keeps something alive for as long as any task reads it, since a cancelled task may outlast the pane's interest.
 * Holders are counted on the main thread only. */
#pragma once

#include "base/alloc.h"

/* The first member of the struct that is shared. */
struct refcount {
    size_t holders;
    void (*release)(struct refcount *count); /* frees what the struct holds, but not the struct */
};

/* A zeroed struct with one holder. */
static inline void *refcount_create(size_t size, void (*release)(struct refcount *count))
{
    struct refcount *const count = xcalloc(1, size);
    *count = (struct refcount){1, release};
    return count;
}

static inline void refcount_retain(struct refcount *count)
{
    count->holders++;
}

static inline void refcount_release(struct refcount *count)
{
    if (--count->holders)
        return;
    count->release(count);
    free(count);
}
