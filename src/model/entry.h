/* Histograms, text, images and graphs stay in their files. The value of such a point is its position there. */
#pragma once

#include "base/name.h"
#include "base/number.h"
#include "model/format_ref.h"

struct entry_place {
    uint64_t offset;   /* of the record */
    uint32_t position; /* the index of the value within the record */
};

/* An entry's location, in a form that stays valid when the model changes. */
struct entry_ref {
    const struct name *path;
    uint64_t revision;
    struct entry_place place;
    int64_t step;
    double wall_time;
    struct format_ref format;
    const struct name *host; /* NULL for this machine */
    uint64_t since;          /* for a console in fragments, the offset of the entry before; else 0 */
};

typedef VEC(struct entry_ref) entry_refs;

static inline bool entry_ref_equal(const struct entry_ref *a, const struct entry_ref *b)
{
    return a->path == b->path && a->revision == b->revision && a->place.offset == b->place.offset &&
           a->place.position == b->place.position && a->since == b->since;
}

enum { ENTRY_POSITION_BITS = 20 };

static inline struct number entry_pack(struct entry_place place)
{
    return number_u64(place.offset << ENTRY_POSITION_BITS | (place.position & ((1U << ENTRY_POSITION_BITS) - 1)));
}

static inline struct entry_place entry_unpack(struct number value)
{
    return (struct entry_place){value.natural >> ENTRY_POSITION_BITS,
                                value.natural & ((1U << ENTRY_POSITION_BITS) - 1)};
}
