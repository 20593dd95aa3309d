#include "query/abscissa.h"

#include <math.h>

void abscissa_extend(struct abscissa a, const struct chain *chain, bool positive, struct range *range)
{
    VEC_EACH (i, chain) {
        const struct block *const b = chain->at[i].block;
        const struct range own = abscissa_block_range(a, b);
        if (isfinite(own.lo) && isfinite(own.hi) && (!positive || own.lo > 0)) {
            range_include(range, own.lo, own.hi);
        } else if (!positive || own.hi > 0) {
            struct block_points points;
            block_unpack(b, &points);
            for (size_t j = 0; j < b->count; j++) {
                const double x = abscissa_of(a, points.steps[j], points.times[j]);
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

bool abscissa_seek(struct abscissa a, const struct chain *chain, double x, enum seek side, uint64_t *index)
{
    const struct link *closest = NULL;
    double least = INFINITY;
    VEC_EACH (i, chain) {
        const double d = distance(abscissa_block_range(a, chain->at[i].block), x, side);
        if (d <= least && isfinite(d)) {
            least = d;
            closest = &chain->at[i];
        }
    }
    if (!closest)
        return false;
    struct block_points points;
    block_unpack(closest->block, &points);
    least = INFINITY;
    for (size_t i = 0; i < closest->block->count; i++) {
        const double at = abscissa_of(a, points.steps[i], points.times[i]);
        const double d = distance((struct range){at, at}, x, side);
        if (d <= least && isfinite(d)) {
            least = d;
            *index = closest->start + i;
        }
    }
    return isfinite(least);
}
