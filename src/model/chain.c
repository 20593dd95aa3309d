#include "model/chain.h"

/* Joining costs the length of the result, so it stops once a block's header is a small part of it. */
enum { SMALL_BLOCK = 16, FULL_ENOUGH = 128 };

static void pop(struct chain *c)
{
    block_release(c->at[--c->len].block);
}

static bool worth_joining(const struct block *last, const struct block *next)
{
    return next->count < SMALL_BLOCK && last->count < FULL_ENOUGH && last->file == next->file &&
           last->type == next->type;
}

void chain_push(struct chain *c, struct block *block)
{
    static uint64_t serial;
    if (c->len && worth_joining(VEC_LAST(c).block, block)) {
        struct block *const joined = block_join(VEC_LAST(c).block, block);
        block_release(block);
        pop(c);
        block = joined;
    }
    const struct link link = {block, chain_count(c), ++serial};
    VEC_PUSH(c, link);
}

void chain_supersede(struct chain *c, struct block *block)
{
    const int64_t lowest = block->lowest_step;
    while (c->len && VEC_LAST(c).block->first_step >= lowest)
        pop(c);
    if (c->len && VEC_LAST(c).block->last_step >= lowest) {
        struct block *const kept = block_keep_current(VEC_LAST(c).block, lowest - 1);
        pop(c);
        chain_push(c, kept);
    }
    if (block->rising) {
        chain_push(c, block);
    } else {
        chain_push(c, block_keep_current(block, INT64_MAX));
        block_release(block);
    }
}

void chain_free(struct chain *c)
{
    while (c->len)
        pop(c);
    VEC_FREE(c);
}

size_t chain_link_of(const struct chain *c, uint64_t index)
{
    size_t lo = 0;
    for (size_t hi = c->len; hi - lo > 1;) {
        const size_t middle = lo + (hi - lo) / 2;
        *(c->at[middle].start <= index ? &lo : &hi) = middle;
    }
    return lo;
}

struct point chain_point(const struct chain *c, uint64_t index)
{
    const struct link *const link = &c->at[chain_link_of(c, index)];
    return block_point(link->block, index - link->start);
}
