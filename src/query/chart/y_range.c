#include "query/chart/y_range.h"

#include "analysis/divergence.h"
#include "query/runs/metric.h"

#include <float.h>

/* How much superseded points may extend the range, as a multiple of its height. */
#define SUPERSEDED_HEIGHTS 1.0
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

/* Of the part in view. A group ends in NaN if any of its runs does. */
static struct curve_values values_in_view(const struct plot *p, const struct curve *c)
{
    struct curve_values values = curve_values_of(c->series);
    values.range = range_in_view(p, c);
    for (size_t i = c->first_member; i < c->first_member + c->member_count; i++)
        values.ends_nonfinite = values.ends_nonfinite || curve_values_of(p->members.at[i].series).ends_nonfinite;
    return values;
}

/* The curves of one tag, which are judged against each other. */
struct peers {
    const struct plot *plot;
    VEC(struct curve *) curves;
    VEC(struct curve_values) values; /* for each */
    struct curve_norm norm;
};

/* With no healthy curve to compare with, include the values of the same order of magnitude as the curve's first
 * half. */
static void include_until_blow_up(const struct plot *p, const struct curve *c, struct range *range)
{
    const strokes *const line = &c->trace->raw;
    struct range early = EMPTY_RANGE;
    for (size_t i = 0; i < (line->len + 1) / 2; i++)
        range_include(&early, line->at[i].first, line->at[i].first);
    const struct range bounds = range_of_same_order(early, p->settings.log_y);
    VEC_EACH (i, line) {
        if (in_view(p, &line->at[i])) {
            range_include_within(range, line->at[i].lo, bounds);
            range_include_within(range, line->at[i].hi, bounds);
        }
    }
}

/* Of a diverged curve, include its start, its best value, and any extreme that extends the healthy range only a
 * little. */
static void include_diverged(const struct peers *peers, struct curve_values c, struct range healthy,
                             struct range *range)
{
    const struct plot *const p = peers->plot;
    const enum direction better = peers->norm.better;
    const struct range r = c.range;
    const struct range order = range_of_same_order(healthy, p->settings.log_y);
    const struct range spare = range_widened(healthy, SPARE_HEIGHT, p->settings.log_y);
    range_include_within(range, r.lo, better != DIRECTION_HIGHER && r.lo >= 0 && r.lo < healthy.lo ? order : spare);
    range_include_within(range, r.hi, better == DIRECTION_HIGHER && r.hi > healthy.hi ? order : spare);
    if (!p->settings.zoomed && range_is_within((struct range){c.first, c.first}, r))
        range_include_within(range, c.first, order);
}

static void include_peers(const struct peers *peers, struct range *range)
{
    const struct plot *const p = peers->plot;
    struct range healthy = EMPTY_RANGE;
    VEC_EACH (i, &peers->curves) {
        const struct curve_values values = peers->values.at[i];
        /* When zoomed, the focused run is shown in full even if it has diverged. */
        if ((p->settings.zoomed && peers->curves.at[i]->focused) || !curve_has_diverged(&peers->norm, values))
            range_include(&healthy, values.range.lo, values.range.hi);
    }
    range_include(range, healthy.lo, healthy.hi);
    VEC_EACH (i, &peers->curves) {
        struct curve *const c = peers->curves.at[i];
        c->is_clipped = healthy.lo < healthy.hi &&
                        !range_is_within(c->trace->range, range_widened(healthy, SPARE_HEIGHT, p->settings.log_y));
        if (healthy.lo < healthy.hi)
            include_diverged(peers, peers->values.at[i], healthy, range);
        else if (peers->values.at[i].ends_nonfinite || healthy.lo > healthy.hi)
            include_until_blow_up(p, c, range);
        else if (range_is_within(c->trace->range, range_of_same_order(healthy, p->settings.log_y)))
            range_include(range, c->trace->range.lo, c->trace->range.hi);
    }
}

static struct range without_diverged(const struct plot *p)
{
    struct range range = EMPTY_RANGE;
    struct peers peers = {.plot = p};
    struct map judged = {0};
    VEC_EACH (i, &p->curves) {
        const struct name *const tag = p->curves.at[i].series->tag;
        if (map_get(&judged, map_key(tag)))
            continue;
        map_put_const(&judged, map_key(tag), tag);
        peers.curves.len = peers.values.len = 0;
        for (size_t j = i; j < p->curves.len; j++) {
            if (p->curves.at[j].series->tag == tag) {
                VEC_PUSH(&peers.curves, &p->curves.at[j]);
                VEC_PUSH(&peers.values, values_in_view(p, &p->curves.at[j]));
            }
        }
        peers.norm = curve_norm_of(peers.values.at, peers.values.len, metric_direction_by_name(name_bytes(tag)),
                                   p->settings.log_y);
        include_peers(&peers, &range);
    }
    map_free(&judged);
    VEC_FREE(&peers.curves);
    VEC_FREE(&peers.values);
    return range;
}

/* Superseded points count only if they would not flatten the current ones. */
static struct range with_superseded(const struct plot *p, struct range current)
{
    const bool bounded = current.lo < current.hi && p->settings.clipping != CLIP_NOTHING;
    const struct range bounds =
        bounded ? range_widened(current, SUPERSEDED_HEIGHTS, p->settings.log_y) : (struct range){-INFINITY, INFINITY};
    VEC_EACH (i, &p->curves) {
        const struct trace *const old = p->curves.at[i].superseded;
        if (old && range_is_within(old->range, bounds))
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

/* An end that has no place on a log axis is left to the curves. */
static struct scale fixed(struct scale own, struct fixed_range r)
{
    const double floor = own.log ? 0 : -(double)INFINITY;
    double lo = r.lo > floor ? r.lo : own.lo;
    double hi = r.hi > floor ? r.hi : own.hi;
    if (lo >= hi && r.hi > floor)
        lo = own.log ? hi / 10 : hi - fmax(fabs(hi), 1);
    else if (lo >= hi)
        hi = own.log ? lo * 10 : lo + fmax(fabs(lo), 1);
    return scale_around(lo, hi, own.log, 0);
}

void y_range_choose(struct plot *p)
{
    struct range all = EMPTY_RANGE;
    VEC_EACH (i, &p->curves) {
        p->curves.at[i].is_clipped = false;
        const struct range r = range_in_view(p, &p->curves.at[i]);
        range_include(&all, r.lo, r.hi);
    }
    struct range range = p->settings.clipping == CLIP_OUTLIERS
                             ? without_outliers(p)
                             : with_superseded(p, p->settings.clipping == CLIP_NOTHING ? all : without_diverged(p));
    if (range.lo > range.hi)
        range = all;
    /* Smoothing a constant leaves rounding errors, which should not be magnified to fill the chart. */
    if (range.hi > range.lo && range.hi - range.lo < fabs(range.hi) * ROUNDING)
        all = range = (struct range){range.hi, range.hi};
    p->y = scale_around(range.lo, range.hi, p->settings.log_y, MARGIN);
    p->y = p->steady ? steadied(p->y) : p->y;
    p->y =
        p->settings.y_range.is_set ? fixed(p->y, p->settings.y_range) : scale_fit_rows(p->y, p->rows, p->dots_in_row);
    p->clipped = all.lo < p->y.lo || all.hi > p->y.hi;
}
