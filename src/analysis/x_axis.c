#include "analysis/x_axis.h"

#include <math.h>

struct x_axis x_axis_relative(const struct chain *chain)
{
    VEC_EACH (i, chain) {
        const struct block *const b = chain->at[i].block;
        if (isfinite(b->first_time) || isfinite(b->earliest))
            return (struct x_axis){true, isfinite(b->first_time) ? b->first_time : b->earliest};
    }
    return (struct x_axis){true, 0};
}

void x_axis_extend(struct x_axis axis, const struct chain *chain, bool positive, struct range *range)
{
    VEC_EACH (i, chain) {
        const struct block *const b = chain->at[i].block;
        const struct range own = x_axis_block_range(axis, b);
        if (isfinite(own.lo) && isfinite(own.hi) && (!positive || own.lo > 0)) {
            range_include(range, own.lo, own.hi);
        } else if (!positive || own.hi > 0) {
            struct block_points points;
            block_unpack(b, &points);
            for (size_t j = 0; j < b->count; j++) {
                const double x = x_axis_place(axis, points.steps[j], points.times[j]);
                if (isfinite(x) && (!positive || x > 0))
                    range_include(range, x, x);
            }
        }
    }
}

/* How far a range lies from x; infinite if it is wholly on the wrong side. */
static double distance(struct range r, double x, enum seek side)
{
    if ((side == SEEK_AT_OR_AFTER && r.hi < x) || (side == SEEK_AT_OR_BEFORE && r.lo > x) || isnan(r.lo))
        return INFINITY;
    return x < r.lo ? r.lo - x : x > r.hi ? x - r.hi : 0;
}

/* Lowers *least to the distance of the link's closest point, if that is no further. */
static void seek_within(struct x_axis axis, const struct link *link, double x, enum seek side, double *least,
                        uint64_t *index)
{
    struct block_points points;
    block_unpack(link->block, &points);
    for (size_t i = 0; i < link->block->count; i++) {
        const double at = x_axis_place(axis, points.steps[i], points.times[i]);
        const double d = distance((struct range){at, at}, x, side);
        if (d <= *least && isfinite(d)) {
            *least = d;
            *index = link->start + i;
        }
    }
}

bool x_axis_seek(struct x_axis axis, const struct chain *chain, double x, enum seek side, uint64_t *index)
{
    const struct link *closest = NULL;
    double least = INFINITY;
    VEC_EACH (i, chain) {
        const double d = distance(x_axis_block_range(axis, chain->at[i].block), x, side);
        if (d <= least && isfinite(d)) {
            least = d;
            closest = &chain->at[i];
        }
    }
    if (!closest)
        return false;
    least = INFINITY;
    seek_within(axis, closest, x, side, &least, index);
    /* Where the clock went back, blocks overlap, and another may hold a closer point. */
    VEC_EACH (i, chain)
        if (&chain->at[i] != closest && distance(x_axis_block_range(axis, chain->at[i].block), x, side) < least)
            seek_within(axis, &chain->at[i], x, side, &least, index);
    return isfinite(least);
}
