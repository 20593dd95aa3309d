#include "analysis/divergence.h"

#include <float.h>

/* A curve has diverged when it leaves the typical range by this many times that range's magnitude. */
enum { DIVERGED_FACTOR = 20 };
#define DIVERGED_RATIO 1e4
/* Or when it gets worse than both the typical range and its own start, by this many times the height of those two. */
#define WORSENING_HEIGHTS 1.0

struct curve_values curve_values_of(const struct series *s)
{
    return (struct curve_values){{s->stats.min, s->stats.max},
                                 number_real(block_value(series_current(s)->at[0].block, 0)),
                                 series_ends_nonfinite(s)};
}

struct range range_widened(struct range r, double heights, bool by_ratio)
{
    if (by_ratio)
        return (struct range){r.lo / pow(r.hi / r.lo, heights), r.hi * pow(r.hi / r.lo, heights)};
    return (struct range){r.lo - (r.hi - r.lo) * heights, r.hi + (r.hi - r.lo) * heights};
}

struct range range_of_same_order(struct range r, bool by_ratio)
{
    const double size = fmax(fabs(r.lo), fabs(r.hi));
    if (!(size > 0) || r.lo > r.hi)
        return (struct range){-INFINITY, INFINITY};
    if (by_ratio)
        return (struct range){0, r.hi * DIVERGED_RATIO};
    return (struct range){r.lo - DIVERGED_FACTOR * size, r.hi + DIVERGED_FACTOR * size};
}

struct curve_norm curve_norm_of(const struct curve_values *curves, size_t count, enum direction better, bool by_ratio)
{
    VEC(double) lows = {0};
    VEC(double) highs = {0};
    for (size_t i = 0; i < count; i++) {
        if (curves[i].range.lo <= curves[i].range.hi && !curves[i].ends_nonfinite) {
            VEC_PUSH(&lows, curves[i].range.lo);
            VEC_PUSH(&highs, curves[i].range.hi);
        }
    }
    VEC_SORT(&lows, compare_doubles);
    VEC_SORT(&highs, compare_doubles);
    struct curve_norm norm = {better, by_ratio, EMPTY_RANGE};
    if (lows.len && highs.len) {
        /* Between two middle values, the better is taken, or else the one that makes the range narrower. */
        const double lo = lows.at[(lows.len - (better == DIRECTION_LOWER)) / 2];
        const double hi = highs.at[(highs.len - (better != DIRECTION_HIGHER)) / 2];
        norm.typical = (struct range){fmin(lo, hi), fmax(lo, hi)};
    }
    VEC_FREE(&lows);
    VEC_FREE(&highs);
    return norm;
}

bool curve_has_diverged(const struct curve_norm *norm, struct curve_values curve)
{
    if (curve.ends_nonfinite)
        return true;
    struct range bounds = range_of_same_order(norm->typical, norm->by_ratio);
    struct range explored = norm->typical;
    range_include_within(&explored, curve.first, (struct range){norm->by_ratio ? DBL_MIN : -DBL_MAX, DBL_MAX});
    const struct range near =
        explored.lo < explored.hi ? range_widened(explored, WORSENING_HEIGHTS, norm->by_ratio) : bounds;
    /* Being far better than the others is no fault. */
    if (norm->better == DIRECTION_LOWER)
        bounds = (struct range){curve.range.lo < 0 ? bounds.lo : 0, fmin(bounds.hi, near.hi)};
    else if (norm->better == DIRECTION_HIGHER)
        bounds = (struct range){fmax(bounds.lo, near.lo), INFINITY};
    return !range_is_within(curve.range, bounds);
}
