#include "model/chain.h"

#include "base/hash.h"
#include "model/log_file.h"

/* Joining copies both blocks, so it stops once a block is large enough for its header to be a small overhead. */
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
    if (c->len == c->cap) {
        c->cap = MAX(2 * c->cap, 1);
        c->at = xrealloc(c->at, c->cap, sizeof link);
    }
    c->at[c->len++] = link;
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

size_t chain_links_shared(const struct chain *c, size_t position, const struct chain *other)
{
    size_t same = 0;
    while (same < other->len && position + same < c->len && c->at[position + same].block == other->at[same].block)
        same++;
    return same;
}

void chain_mirror(struct chain *c, size_t *at, const struct chain *source, size_t *first_changed)
{
    const size_t same = chain_links_shared(c, *at, source);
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

double chain_value(const struct chain *c, uint64_t index)
{
    const struct link *const link = &c->at[chain_link_of(c, index)];
    return number_real(block_value(link->block, index - link->start));
}

bool chain_starts_with(const struct chain *whole, const struct chain *start)
{
    const uint64_t count = chain_count(start);
    return count == 0 || (count <= chain_count(whole) && point_same(chain_point(whole, 0), chain_point(start, 0)) &&
                          point_same(chain_point(whole, count - 1), chain_point(start, count - 1)));
}

/* An entry's value is only its place in its file, so the file and its revision count too. */
static uint64_t hash_start(const struct block *b, size_t count)
{
    struct block_points points;
    block_unpack(b, &points);
    uint64_t hash = b->file ? hash_mix(map_key(b->file->path), b->file->revision) : 0;
    for (size_t i = 0; i < count; i++)
        hash = hash_mix(hash, point_hash((struct point){points.steps[i], points.times[i], block_value(b, i)}));
    return hash;
}

void chain_mark_move(struct chain_mark *mark, const struct chain *c, uint64_t count)
{
    if (!count) {
        *mark = (struct chain_mark){0};
    } else if (count != mark->count || !chain_keeps_link(c, mark->link, mark->serial)) {
        const size_t at = chain_link_of(c, count - 1);
        *mark = (struct chain_mark){count, at, c->at[at].serial, at ? c->at[at - 1].serial : 0,
                                    hash_start(c->at[at].block, count - c->at[at].start)};
    }
}

bool chain_has_only_grown(const struct chain *c, const struct chain_mark *mark)
{
    if (!mark->count || chain_keeps_link(c, mark->link, mark->serial))
        return true;
    if (mark->link >= c->len || (mark->link && !chain_keeps_link(c, mark->link - 1, mark->serial_before)))
        return false;
    const struct link *const link = &c->at[mark->link];
    return mark->count - link->start <= link->block->count &&
           hash_start(link->block, mark->count - link->start) == mark->hash;
}
