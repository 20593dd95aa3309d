/* Reads a chain's points in order, unpacking each block once. */
#pragma once

#include "model/chain.h"

/* Set `chain` and `index`, and zero the rest. */
struct point_iterator {
    const struct chain *chain;
    uint64_t index;
    const struct link *link;
    struct block_points points;
};

/* The point at `index`. */
static inline struct point point_iterator_get(struct point_iterator *w)
{
    if (!w->link || w->index - w->link->start >= w->link->block->count) {
        w->link = &w->chain->at[chain_link_of(w->chain, w->index)];
        block_unpack(w->link->block, &w->points);
    }
    const size_t at = w->index - w->link->start;
    return (struct point){w->points.steps[at], w->points.times[at], block_value(w->link->block, at)};
}
