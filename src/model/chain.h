/* A sequence of points, held as blocks. It changes only at its end. Main thread only; a zeroed one is empty. */
#pragma once

#include "base/vec.h"
#include "model/block.h"

struct link {
    struct block *block;
    uint64_t start; /* the index of its first point */
    /* Unique among all links ever made. While a serial is still in its place, nothing up to it has changed, which is
     * how results are kept between frames. */
    uint64_t serial;
};

struct chain {
    struct link *at;
    size_t len, cap;
};

/* Takes over one reference. The small blocks that live updates bring are joined to the one before. */
void chain_push(struct chain *c, struct block *block);
/* As chain_push, but keeps steps strictly rising: a point first removes every point at its step or above. */
void chain_supersede(struct chain *c, struct block *block);
void chain_free(struct chain *c);

static inline uint64_t chain_count(const struct chain *c)
{
    return c->len ? VEC_LAST(c).start + VEC_LAST(c).block->count : 0;
}

/* Differs whenever the points do. */
static inline uint64_t chain_version(const struct chain *c)
{
    return c->len ? VEC_LAST(c).serial : 0;
}

/* The position of the link that holds a point. */
size_t chain_link_of(const struct chain *c, uint64_t index);
struct point chain_point(const struct chain *c, uint64_t index);
