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

uint64_t chain_new_serial(void)
{
    static uint64_t serial;
    return ++serial;
}

void chain_link(struct chain *c, struct block *block)
{
    const struct link link = {block, chain_count(c), chain_new_serial()};
    VEC_PUSH(c, link);
}

void chain_push(struct chain *c, struct block *block)
{
    if (c->len && worth_joining(VEC_LAST(c).block, block)) {
        struct block *const joined = block_join(VEC_LAST(c).block, block);
        block_release(block);
        pop(c);
        block = joined;
    }
    chain_link(c, block);
}

void chain_truncate(struct chain *c, size_t len)
{
    while (c->len > len)
        pop(c);
}

void chain_mirror(struct chain *c, size_t *at, const struct chain *source, size_t *first_changed)
{
    size_t same = 0;
    while (same < source->len && *at + same < c->len && c->at[*at + same].block == source->at[same].block)
        same++;
    if (same < source->len) {
        *first_changed = MIN(*first_changed, *at + same);
        chain_truncate(c, *at + same);
    }
    for (size_t i = same; i < source->len; i++)
        chain_link(c, block_retain(source->at[i].block));
    *at += source->len;
}

void chain_free(struct chain *c)
{
    chain_truncate(c, 0);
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

bool chain_starts_with(const struct chain *whole, const struct chain *start)
{
    const uint64_t count = chain_count(start);
    return count == 0 || (count <= chain_count(whole) && point_same(chain_point(whole, 0), chain_point(start, 0)) &&
                          point_same(chain_point(whole, count - 1), chain_point(start, count - 1)));
}
