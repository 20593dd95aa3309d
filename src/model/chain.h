/* A sequence of points, held as blocks. It changes only at its end. Main thread only; a zeroed one is empty. */
#pragma once

#include "base/vec.h"
#include "model/block.h"

struct link {
    struct block *block;
    uint64_t start; /* the index of its first point */
    /* Unique among all links ever made. While a position keeps its serial, nothing up to that link has changed, so
     * results can be cached between frames. */
    uint64_t serial;
};

struct chain {
    struct link *at;
    uint32_t len, cap; /* narrow, since each series has several chains */
};

/* Takes over one reference. A small block, as from a live update, is merged into the previous block. */
void chain_push(struct chain *c, struct block *block);
/* As chain_push, but never merges the block, so that chains can share it. */
void chain_link(struct chain *c, struct block *block);
/* Keeps the first `len` links. */
void chain_truncate(struct chain *c, size_t len);
/* Makes the links from *at on share the blocks of `source`, keeping links that already do, and advances *at past them.
 * Lowers *first_changed to the first link that it replaces or adds. */
void chain_mirror(struct chain *c, size_t *at, const struct chain *source, size_t *first_changed);
/* A serial that has never been used. */
uint64_t chain_new_serial(void);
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

/* Whether the link that had this serial is still at this position, and so nothing up to its end has changed. */
static inline bool chain_keeps_link(const struct chain *c, size_t position, uint64_t serial)
{
    return position < c->len && c->at[position].serial == serial;
}

/* Identifies the prefix of a chain from which a result was computed. A zeroed one marks no points. */
struct chain_mark {
    uint64_t count;
    size_t link; /* the link that holds the last marked point */
    uint64_t serial, serial_before;
    uint64_t hash; /* of the marked points in that link, since appending a few points rebuilds it */
};

/* Moves the mark to the end of the first `count` points. */
void chain_mark_move(struct chain_mark *mark, const struct chain *c, uint64_t count);
/* Whether the chain still starts with the marked points. If it does, only those after them are new. */
bool chain_has_only_grown(const struct chain *c, const struct chain_mark *mark);
/* How many links, from that position on, hold the same blocks as the first links of `other`. */
size_t chain_links_shared(const struct chain *c, size_t position, const struct chain *other);

/* The position of the link that holds a point. */
size_t chain_link_of(const struct chain *c, uint64_t index);
struct point chain_point(const struct chain *c, uint64_t index);
/* Cheaper than chain_point. */
double chain_value(const struct chain *c, uint64_t index);

/* Whether `whole` starts with the points of `start`, comparing only the first and the last of them. */
bool chain_starts_with(const struct chain *whole, const struct chain *start);
