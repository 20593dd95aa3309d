/* An interval of real numbers. */
#pragma once

#include "base/alloc.h"

#include <math.h>
#include <stdbool.h>

struct range {
    double lo, hi; /* empty if lo > hi */
};

#define EMPTY_RANGE ((struct range){INFINITY, -INFINITY})

static inline void range_include(struct range *r, double lo, double hi)
{
    r->lo = MIN(lo, r->lo);
    r->hi = MAX(hi, r->hi);
}

/* Only if the value is finite and within the bounds. */
static inline void range_include_within(struct range *r, double value, struct range bounds)
{
    if (isfinite(value) && value >= bounds.lo && value <= bounds.hi)
        range_include(r, value, value);
}

static inline bool range_is_within(struct range r, struct range bounds)
{
    return r.lo >= bounds.lo && r.hi <= bounds.hi;
}
