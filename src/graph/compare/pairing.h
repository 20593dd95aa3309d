/* Pairs the items of two lists by key, and has the hashes from which keys are made. */
#pragma once

#include "base/bytes.h"
#include "base/hash.h"
#include "base/vec.h"
#include "data/shape.h"

enum side { SIDE_A, SIDE_B, SIDES };

#define EACH_SIDE(side) for (enum side side = SIDE_A; (side) < SIDES; (side)++)
#define UNPAIRED UINT32_MAX

/* Of a name without its numbering, so that dense/bias and dense_7/bias hash alike. */
uint64_t hash_stem(struct bytes name);

struct pairing {
    uint32_t *partner[SIDES]; /* a position on the other side, or UNPAIRED */
    VEC(uint32_t) made;       /* the positions in A that have a partner, in the order in which they got it */
};

struct offer {
    uint64_t key;
    uint32_t position;
    enum side side;
};

typedef VEC(struct offer) offer_list;

/* Which of the things that share a key are paired. They are taken in the order of their positions. */
enum pair_rule {
    PAIR_UNIQUE, /* if each side has just one */
    PAIR_EVEN,   /* if the sides have equally many */
    PAIR_ALL,
};

void pairing_init(struct pairing *p, size_t count_a, size_t count_b);
void pairing_free(struct pairing *p);
/* Does nothing if either has a partner. */
void pairing_join(struct pairing *p, uint32_t a, uint32_t b);
/* Does nothing if it has a partner. */
void pairing_offer(const struct pairing *p, offer_list *offers, struct offer offer);
/* Pairs what was offered, and empties the list. `joined` may be NULL; it is called after each pair, and may add more.
 */
void pairing_settle(struct pairing *p, offer_list *offers, enum pair_rule rule, void (*joined)(void *), void *context);

/* A number that partners share: the position in A. UNPAIRED for one with no partner, and for UNPAIRED itself. */
static inline uint32_t pairing_id(const struct pairing *p, enum side side, uint32_t position)
{
    if (position == UNPAIRED || p->partner[side][position] == UNPAIRED)
        return UNPAIRED;
    return side == SIDE_A ? position : p->partner[side][position];
}
