/* Keeps something alive for as long as any task reads it, since a cancelled task may outlast the pane's interest.
 * Holders are counted on the main thread only. */
#pragma once

#include "base/alloc.h"

/* The first member of the struct that is lent. */
struct loan {
    size_t holders;
    void (*release)(struct loan *l); /* frees what the struct holds, but not the struct */
};

/* A zeroed struct with one holder. */
static inline void *loan_create(size_t size, void (*release)(struct loan *l))
{
    struct loan *const l = xcalloc(1, size);
    *l = (struct loan){1, release};
    return l;
}

static inline void loan_hold(struct loan *l)
{
    l->holders++;
}

static inline void loan_return(struct loan *l)
{
    if (--l->holders)
        return;
    l->release(l);
    free(l);
}
