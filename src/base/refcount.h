/* Keeps something alive for as long as any task reads it, since a cancelled task may still be running after its pane
 * has released it. Holders are counted on the main thread only. */
#pragma once

#include "base/alloc.h"

/* The first member of the struct that is shared. */
struct refcount {
    size_t holders;
    void (*release)(struct refcount *count); /* frees what the struct holds, but not the struct */
};

/* A zeroed struct with one holder. */
void *refcount_create(size_t size, void (*release)(struct refcount *count));
void refcount_retain(struct refcount *count);
void refcount_release(struct refcount *count);
