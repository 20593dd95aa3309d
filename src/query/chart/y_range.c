#include "query/chart/y_range.h"

/* A curve has run away when it leaves the typical curve's range by this many times that range's size. */
enum { RUNAWAY_FACTOR = 20 };
#define LOG_RUNAWAY_FACTOR 1e4
#define ROUNDING 1e-12
#define MARGIN 0.03
#define OUTLIER_SHARE 0.05

typedef VEC(double) doubles;

static bool in_view(const struct plot *p, const struct stroke *s)
{
    return s->column >= 0 && s->column < p->columns;
}

static int compare_doubles(const void *a, const void *b)
{
    return ORDER(*(const double *)a, *(const double *)b);
}

/* The range outside which a curve counts as having run away. */
static struct range sane_range(const struct plot *p)
{
    doubles lows = {0};
    doubles highs = {0};
    VEC_EACH (i, &p->curves) {
        const struct range r = p->curves.at[i].trace->range;
        if (r.lo <= r.hi) {
            VEC_PUSH(&lows, r.lo);
            VEC_PUSH(&highs, r.hi);
        }
    }
    struct range sane = {-INFINITY, INFINITY};
    if (lows.len && highs.len && p->settings.clipping != CLIP_NOTHING) {
        VEC_SORT(&lows, compare_doubles);
        VEC_SORT(&highs, compare_doubles);
        const struct range typical = {lows.at[lows.len / 2], highs.at[(highs.len - 1) / 2]};
        const double size = fmax(fabs(typical.lo), fabs(typical.hi));
        if (p->settings.log_y)
            sane.hi = typical.hi * LOG_RUNAWAY_FACTOR;
        else if (size > 0)
            sane = (struct range){typical.lo - RUNAWAY_FACTOR * size, typical.hi + RUNAWAY_FACTOR * size};
    }
    VEC_FREE(&lows);
    VEC_FREE(&highs);
    return sane;
}

static void include_if_sane(struct range *range, struct range candidate, struct range sane)
{
    if (candidate.lo >= sane.lo && candidate.hi <= sane.hi)
        range_include(range, candidate.lo, candidate.hi);
}

static struct range without_runaways(const struct plot *p)
{
    const struct range sane = sane_range(p);
    struct range range = EMPTY_RANGE;
    VEC_EACH (i, &p->curves) {
        const struct curve *const c = &p->curves.at[i];
        include_if_sane(&range, c->trace->range, sane);
        if (c->superseded)
            include_if_sane(&range, c->superseded->range, sane);
    }
    return range;
}

static struct range without_outliers(const struct plot *p)
{
    enum { MOST_SORTED = 4096 };
    const size_t stride = 1 + p->curves.len * (size_t)p->columns / MOST_SORTED;
    doubles lows = {0};
    doubles highs = {0};
    VEC_EACH (i, &p->curves) {
        const strokes *const line = curve_line(&p->curves.at[i]);
        for (size_t j = i % stride; j < line->len; j += stride) {
            if (in_view(p, &line->at[j])) {
                VEC_PUSH(&lows, line->at[j].lo);
                VEC_PUSH(&highs, line->at[j].hi);
            }
        }
    }
    struct range range = EMPTY_RANGE;
    if (lows.len > 3 && highs.len == lows.len) {
        VEC_SORT(&lows, compare_doubles);
        VEC_SORT(&highs, compare_doubles);
        const size_t cut = (size_t)ceil(OUTLIER_SHARE * (double)(lows.len - 1));
        range = (struct range){lows.at[cut], highs.at[highs.len - 1 - cut]};
    }
    VEC_FREE(&lows);
    VEC_FREE(&highs);
    return range;
}

void y_range_choose(struct plot *p)
{
    struct range all = EMPTY_RANGE;
    VEC_EACH (i, &p->curves) {
        const struct range r = p->curves.at[i].trace->range;
        range_include(&all, r.lo, r.hi);
    }
    struct range range = p->settings.clipping == CLIP_OUTLIERS ? without_outliers(p) : without_runaways(p);
    if (range.lo > range.hi)
        range = all;
    /* Smoothing a constant leaves rounding errors, which are no range to fill a chart with. */
    if (range.hi > range.lo && range.hi - range.lo < fabs(range.hi) * ROUNDING)
        all = range = (struct range){range.hi, range.hi};
    p->y = scale_around(range.lo, range.hi, p->settings.log_y, MARGIN);
    p->clipped = all.lo < p->y.lo || all.hi > p->y.hi;
}
