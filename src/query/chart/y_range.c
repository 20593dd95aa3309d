#include "query/chart/y_range.h"
#include "query/runs/metric.h"
#include <float.h>

/* A curve has run away when it leaves the typical curve's range by this many times that range's size. */
enum { RUNAWAY_FACTOR = 20 };
#define LOG_RUNAWAY_FACTOR 1e4
/* Or when it gets worse than both the typical curve and its own start, by this many times that range's height. */
#define WORSENING_HEIGHTS 1.0
/* What a diverged curve may add to the healthy ones' range, as a share of its height. */
#define SPARE_HEIGHT 0.25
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

/* The value at which the line to a stroke crosses a place, given in columns. */
static double crossing(const struct plot *p, const struct stroke *s, double x)
{
    const double share = (x - s[-1].last_x) / (s->first_x - s[-1].last_x);
    const double from = s[-1].last;
    const double value = p->settings.log_y ? exp(log(from) * (1 - share) + log(s->first) * share)
                                           : from * (1 - share) + s->first * share;
    return CLAMP(value, fmin(from, s->first), fmax(from, s->first));
}

/* Of a curve's points in view, and of its line where that enters and leaves the chart. */
static struct range range_in_view(const struct plot *p, const struct curve *c)
{
    const strokes *const line = curve_line(c);
    struct range r = c->trace->range;
    if (line->len > 1 && line->at[0].column < 0 && line->at[1].joined) {
        const double entry = crossing(p, &line->at[1], 0.5);
        range_include(&r, entry, entry);
    }
    if (line->len > 1 && VEC_LAST(line).column >= p->columns && VEC_LAST(line).joined) {
        const double exit = crossing(p, &VEC_LAST(line), p->columns - 0.5);
        range_include(&r, exit, exit);
    }
    return r;
}

static double first_value(const struct curve *c)
{
    return number_real(block_value(c->points->at[0].block, 0));
}

static bool ends_nonfinite(const struct plot *p, const struct curve *c)
{
    const struct curve *const runs = c->member_count ? &p->members.at[c->first_member] : c;
    for (size_t i = 0; i < MAX(c->member_count, 1); i++)
        if (runs[i].series->stats.nonfinite && !isfinite(number_real(series_last_value(runs[i].series))))
            return true;
    return false;
}

/* The range with so many times its height, as the axis measures it, added at each end. */
static struct range widened(const struct plot *p, struct range r, double heights)
{
    if (p->settings.log_y)
        return (struct range){r.lo / pow(r.hi / r.lo, heights), r.hi * pow(r.hi / r.lo, heights)};
    return (struct range){r.lo - (r.hi - r.lo) * heights, r.hi + (r.hi - r.lo) * heights};
}

/* The range outside which a value is of another order altogether. */
static struct range same_order(const struct plot *p, struct range r)
{
    const double size = fmax(fabs(r.lo), fabs(r.hi));
    if (!(size > 0) || r.lo > r.hi)
        return (struct range){-INFINITY, INFINITY};
    if (p->settings.log_y)
        return (struct range){0, r.hi * LOG_RUNAWAY_FACTOR};
    return (struct range){r.lo - RUNAWAY_FACTOR * size, r.hi + RUNAWAY_FACTOR * size};
}

static bool lies_within(struct range r, struct range bounds)
{
    return r.lo >= bounds.lo && r.hi <= bounds.hi;
}

static void include_within(struct range *range, double value, struct range bounds)
{
    if (isfinite(value) && value >= bounds.lo && value <= bounds.hi)
        range_include(range, value, value);
}

/* The curves of one tag, which are judged against each other. */
struct peers {
    const struct plot *plot;
    VEC(struct curve *) curves;
    enum direction better;
    struct range typical; /* the median ends of those that stay finite; empty if none does */
};

static struct range typical_range(const struct peers *peers)
{
    doubles lows = {0};
    doubles highs = {0};
    VEC_EACH (i, &peers->curves) {
        const struct range r = range_in_view(peers->plot, peers->curves.at[i]);
        if (r.lo <= r.hi && !ends_nonfinite(peers->plot, peers->curves.at[i])) {
            VEC_PUSH(&lows, r.lo);
            VEC_PUSH(&highs, r.hi);
        }
    }
    VEC_SORT(&lows, compare_doubles);
    VEC_SORT(&highs, compare_doubles);
    struct range typical = EMPTY_RANGE;
    if (lows.len && highs.len) {
        /* Between two middle values, the better is taken, or else the one that gives less room to a runaway. */
        const double lo = lows.at[(lows.len - (peers->better == DIRECTION_LOWER)) / 2];
        const double hi = highs.at[(highs.len - (peers->better != DIRECTION_HIGHER)) / 2];
        typical = (struct range){fmin(lo, hi), fmax(lo, hi)};
    }
    VEC_FREE(&lows);
    VEC_FREE(&highs);
    return typical;
}

static bool is_healthy(const struct peers *peers, const struct curve *c, struct range r)
{
    const struct plot *const p = peers->plot;
    /* Whoever zooms in on a run wants to see it. */
    if (p->settings.zoomed && c->focused)
        return true;
    if (ends_nonfinite(p, c))
        return false;
    struct range bounds = same_order(p, peers->typical);
    struct range explored = peers->typical;
    include_within(&explored, first_value(c), (struct range){p->settings.log_y ? DBL_MIN : -DBL_MAX, DBL_MAX});
    const struct range near = explored.lo < explored.hi ? widened(p, explored, WORSENING_HEIGHTS) : bounds;
    /* Being far better than the others is no fault. */
    if (peers->better == DIRECTION_LOWER)
        bounds = (struct range){r.lo < 0 ? bounds.lo : 0, fmin(bounds.hi, near.hi)};
    else if (peers->better == DIRECTION_HIGHER)
        bounds = (struct range){fmax(bounds.lo, near.lo), INFINITY};
    return lies_within(r, bounds);
}

/* With nothing healthy to go by, a curve keeps what is of the same order as its first half. */
static void include_until_blow_up(const struct plot *p, const struct curve *c, struct range *range)
{
    const strokes *const line = &c->trace->raw;
    struct range early = EMPTY_RANGE;
    for (size_t i = 0; i < (line->len + 1) / 2; i++)
        range_include(&early, line->at[i].first, line->at[i].first);
    const struct range bounds = same_order(p, early);
    VEC_EACH (i, line) {
        if (in_view(p, &line->at[i])) {
            include_within(range, line->at[i].lo, bounds);
            include_within(range, line->at[i].hi, bounds);
        }
    }
}

/* A diverged curve keeps its start, its best value, and whatever costs the healthy ones little room. */
static void include_diverged(const struct peers *peers, const struct curve *c, struct range healthy,
                             struct range *range)
{
    const struct plot *const p = peers->plot;
    const struct range r = range_in_view(p, c);
    const struct range order = same_order(p, healthy);
    const struct range spare = widened(p, healthy, SPARE_HEIGHT);
    include_within(range, r.lo, peers->better != DIRECTION_HIGHER && r.lo >= 0 && r.lo < healthy.lo ? order : spare);
    include_within(range, r.hi, peers->better == DIRECTION_HIGHER && r.hi > healthy.hi ? order : spare);
    if (!p->settings.zoomed && lies_within((struct range){first_value(c), first_value(c)}, r))
        include_within(range, first_value(c), order);
}

static void include_peers(const struct peers *peers, struct range *range)
{
    const struct plot *const p = peers->plot;
    struct range healthy = EMPTY_RANGE;
    VEC_EACH (i, &peers->curves) {
        const struct range r = range_in_view(p, peers->curves.at[i]);
        if (is_healthy(peers, peers->curves.at[i], r))
            range_include(&healthy, r.lo, r.hi);
    }
    range_include(range, healthy.lo, healthy.hi);
    VEC_EACH (i, &peers->curves) {
        struct curve *const c = peers->curves.at[i];
        c->diverged = healthy.lo < healthy.hi && !lies_within(c->trace->range, widened(p, healthy, SPARE_HEIGHT));
        if (healthy.lo < healthy.hi)
            include_diverged(peers, c, healthy, range);
        else if (ends_nonfinite(p, c) || healthy.lo > healthy.hi)
            include_until_blow_up(p, c, range);
        else if (lies_within(c->trace->range, same_order(p, healthy)))
            range_include(range, c->trace->range.lo, c->trace->range.hi);
    }
}

static struct range without_runaways(const struct plot *p)
{
    struct range range = EMPTY_RANGE;
    struct peers peers = {.plot = p};
    struct map judged = {0};
    VEC_EACH (i, &p->curves) {
        const struct name *const tag = p->curves.at[i].series->tag;
        if (map_get(&judged, map_key(tag)))
            continue;
        map_put_const(&judged, map_key(tag), tag);
        peers.curves.len = 0;
        for (size_t j = i; j < p->curves.len; j++)
            if (p->curves.at[j].series->tag == tag)
                VEC_PUSH(&peers.curves, &p->curves.at[j]);
        peers.better = metric_direction_by_name(tag);
        peers.typical = typical_range(&peers);
        include_peers(&peers, &range);
    }
    map_free(&judged);
    VEC_FREE(&peers.curves);
    return range;
}

/* Superseded points count only if they would not flatten the current ones. */
static struct range with_superseded(const struct plot *p, struct range current)
{
    const bool bounded = current.lo < current.hi && p->settings.clipping != CLIP_NOTHING;
    const struct range bounds = bounded ? widened(p, current, WORSENING_HEIGHTS) : same_order(p, EMPTY_RANGE);
    VEC_EACH (i, &p->curves) {
        const struct trace *const old = p->curves.at[i].superseded;
        if (old && lies_within(old->range, bounds))
            range_include(&current, old->range.lo, old->range.hi);
    }
    return current;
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

/* Moves the ends outwards to round values. */
static struct scale steadied(struct scale y)
{
    enum { PARTS = 50 };
    const double lo = y.log ? log10(y.lo) : y.lo;
    const double hi = y.log ? log10(y.hi) : y.hi;
    if (!(hi - lo > ROUNDING * fabs(hi) && hi - lo > DBL_MIN * PARTS && isfinite(2 * (fabs(y.lo) + fabs(y.hi)))))
        return y;
    const double grain = round_step((hi - lo) / PARTS);
    const struct range ends = {floor(lo / grain) * grain, ceil(hi / grain) * grain};
    const struct scale rounded = {y.log ? pow(10, ends.lo) : ends.lo, y.log ? pow(10, ends.hi) : ends.hi, y.log};
    return isfinite(rounded.hi) && (rounded.lo > 0 || !y.log) ? rounded : y;
}

void y_range_choose(struct plot *p)
{
    struct range all = EMPTY_RANGE;
    VEC_EACH (i, &p->curves) {
        p->curves.at[i].diverged = false;
        const struct range r = range_in_view(p, &p->curves.at[i]);
        range_include(&all, r.lo, r.hi);
    }
    struct range range = p->settings.clipping == CLIP_OUTLIERS
                             ? without_outliers(p)
                             : with_superseded(p, p->settings.clipping == CLIP_NOTHING ? all : without_runaways(p));
    if (range.lo > range.hi)
        range = all;
    /* Smoothing a constant leaves rounding errors, which are no range to fill a chart with. */
    if (range.hi > range.lo && range.hi - range.lo < fabs(range.hi) * ROUNDING)
        all = range = (struct range){range.hi, range.hi};
    p->y = scale_around(range.lo, range.hi, p->settings.log_y, MARGIN);
    p->y = p->steady ? steadied(p->y) : p->y;
    p->clipped = all.lo < p->y.lo || all.hi > p->y.hi;
}
