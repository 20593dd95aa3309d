#include "query/chart/plot.h"

#include "base/clock.h"
#include "base/hash.h"
#include "query/chart/band.h"
#include "query/chart/y_range.h"

#define LEAST_GROUP_SECONDS 0.006
enum { GROWING_FRAMES = 200, MOST_WIDENING = 10, STEADY_PARTS = 25 };

/* A series' address is only a key here: what is kept is checked against chain serials, which are never reused. */
struct entry {
    uint64_t frame;
    struct smoothing smoothing;
    struct trace trace, superseded;

    /* What the traces were made from. */
    struct trace_frame made_for;
    uint64_t version;
    double weight;
    uint64_t stamp, growing_until; /* `growing_until` is a frame number */
    bool complete;

    /* What the extent was made from. */
    struct range extent;
    struct restarts restarts;
    struct x_axis extent_x_axis;
    uint64_t extent_version;
    bool extent_positive;
    bool jitters;
    bool is_positive; /* all its finite values are, including superseded ones */
};

static void free_entry(struct entry *e)
{
    VEC_FREE(&e->smoothing.blocks);
    trace_free(&e->trace);
    trace_free(&e->superseded);
    free(e);
}

void plot_cache_start_frame(struct plot_cache *cache, double deadline)
{
    enum { FRAMES_KEPT = 2 };
    struct map kept = {0};
    for (size_t i = 0; i < cache->entries.cap; i++) {
        struct entry *const e = cache->entries.slots[i].value;
        if (e && cache->frame - e->frame < FRAMES_KEPT)
            map_put(&kept, cache->entries.slots[i].key, e);
        else if (e)
            free_entry(e);
    }
    map_free(&cache->entries);
    *cache = (struct plot_cache){kept, cache->frame + 1, cache->stamps, deadline};
}

void plot_cache_free(struct plot_cache *cache)
{
    size_t cursor = 0;
    for (struct entry *e; (e = map_next(&cache->entries, &cursor));)
        free_entry(e);
    map_free(&cache->entries);
}

/* `other` tells apart entries for different uses of one series. */
static struct entry *entry_for(struct plot_cache *cache, const struct series *series, const void *other)
{
    const uint64_t key = hash_mix(map_key(series), map_key(other));
    struct entry *e = map_get(&cache->entries, key);
    if (!e) {
        e = xcalloc(1, sizeof *e);
        map_put(&cache->entries, key, e);
    }
    e->frame = cache->frame;
    return e;
}

void plot_free(struct plot *p)
{
    VEC_FREE(&p->curves);
    VEC_FREE(&p->members);
    VEC_FREE(&p->lines);
    VEC_FREE(&p->merged);
    buffer_free(&p->backdrop.dots);
}

const struct curve *plot_focus(const struct plot *p)
{
    const struct curve *best = NULL;
    int best_score = -1;
    VEC_EACH (i, &p->curves) {
        const int score = 2 * p->curves.at[i].focused + (p->curves.at[i].series->tag == p->main_tag);
        best = score > best_score ? &p->curves.at[i] : best;
        best_score = MAX(score, best_score);
    }
    return best;
}

enum tick_style x_measure_ticks(enum x_measure axis)
{
    static const enum tick_style tick_styles[] = {
        [X_STEP] = TICKS_WHOLE, [X_RELATIVE] = TICKS_DURATION, [X_CLOCK] = TICKS_CLOCK, [X_TAG] = TICKS_REAL};
    return tick_styles[axis];
}

double curve_x(const struct curve *c, uint64_t index)
{
    const struct point point = chain_point(c->points, index);
    return x_axis_place(c->x_axis, point.step, point.wall_time);
}

static bool same_x_axis(struct x_axis a, struct x_axis b)
{
    return a.by_time == b.by_time && a.origin == b.origin;
}

static void place_curve(struct plot *p, struct curve *c, struct entry *e, bool positive)
{
    const struct chain *const all = &c->series->all;
    c->x_axis = p->axis == X_RELATIVE ? x_axis_relative(all) : (struct x_axis){p->axis != X_STEP, 0};
    c->points = series_current(c->series);
    if (e->extent_version != chain_version(all) || e->extent_positive != positive ||
        !same_x_axis(e->extent_x_axis, c->x_axis)) {
        e->extent = EMPTY_RANGE;
        x_axis_extend(c->x_axis, all, positive, &e->extent);
        restarts_find(&e->restarts, c->x_axis, all);
        e->extent_version = chain_version(all);
        e->extent_positive = positive;
        e->jitters = smoothing_would_help(c->points);
        e->is_positive = c->series->stats.min > 0;
        for (size_t i = 0; e->is_positive && c->points != all && i < all->len; i++)
            e->is_positive = all->at[i].block->min > 0;
        e->extent_x_axis = c->x_axis;
    }
    c->restarts = &e->restarts;
    range_include(&p->whole, e->extent.lo, e->extent.hi);
}

static struct scale x_scale(const struct plot *p, bool log)
{
    if (p->settings.zoomed)
        return scale_around(p->settings.window.lo, p->settings.window.hi, log, 0);
    if (p->whole.lo == p->whole.hi && !log && fabs(p->whole.lo) < 1e15)
        return (struct scale){p->whole.lo - (p->whole.lo != 0), p->whole.hi + 1, false};
    struct scale x = scale_around(p->whole.lo, p->whole.hi, log, 0);
    if (!log && isfinite(2 * (fabs(x.lo) + fabs(x.hi)))) {
        /* Round ends keep the picture, and so the bytes sent to the terminal, the same while a run grows a little. */
        const double grain = round_step((x.hi - x.lo) / 100);
        x.lo = fmin(x.lo, floor(x.lo / grain) * grain);
        const double end_grain = p->steady ? round_step((x.hi - x.lo) / STEADY_PARTS) : grain;
        x.hi = fmax(x.hi, ceil(x.hi / end_grain) * end_grain);
    }
    return x;
}

static bool same_frame(const struct trace_frame *a, const struct trace_frame *b)
{
    return same_x_axis(a->x_axis, b->x_axis) && a->x.lo == b->x.lo && a->x.hi == b->x.hi && a->x.log == b->x.log &&
           a->columns == b->columns && a->log_y == b->log_y;
}

/* The automatic weight depends on the logging rate, so a run that has just begun is smoothed like older ones. */
static double weight_for(const struct plot *p, const struct curve *c, const struct entry *e)
{
    if (!(c->series->stats.min < c->series->stats.max))
        return 0;
    if (p->settings.smoothing != AUTO_SMOOTHING)
        return p->settings.smoothing;
    const double share = (p->x.hi - p->x.lo) / (e->extent.hi - e->extent.lo);
    const double gaps = (double)(chain_count(&c->series->all) - 1);
    /* The cap keeps a short curve beside far longer ones from being smoothed down to its mean. */
    return e->jitters && isfinite(share) ? smoothing_for_density(gaps * fmin(share, MOST_WIDENING)) : 0;
}

/* Returns whether the curve had to be traced again. With `may_wait`, that is put off, and the curve gets no trace. */
static bool trace_curve(struct plot *p, struct curve *c, struct plot_cache *cache, bool may_wait)
{
    struct entry *const e = entry_for(cache, c->series, NULL);
    const struct chain *const all = &c->series->all;
    /* A log axis changes the trace only of a series with values that have no place on it. */
    const bool positive = e->is_positive;
    const struct trace_frame frame = {c->x_axis, p->x, p->columns, p->settings.log_y && !positive};
    const double weight = weight_for(p, c, e);
    p->weight = fmax(p->weight, weight);
    if (e->smoothing.eases_in != (p->settings.smoothing == AUTO_SMOOTHING)) {
        e->smoothing.eases_in = !e->smoothing.eases_in;
        e->smoothing.blocks.len = 0;
        e->weight = NAN;
    }
    c->smoothing = weight > 0 ? &e->smoothing : NULL;
    c->trace = &e->trace;
    c->superseded = c->points == all ? NULL : &e->superseded;
    if (e->version && e->version != c->series->version)
        e->growing_until = cache->frame + GROWING_FRAMES;
    c->stamp = e->growing_until > cache->frame ? 0 : e->stamp;
    const bool unchanged = e->version == c->series->version && e->weight == weight && same_frame(&e->made_for, &frame);
    /* Once a frame has smoothed for as long as it may, tracing another curve again would show nothing new. */
    if (unchanged && (e->complete || cache->out_of_time)) {
        p->unfinished = p->unfinished || !e->complete;
        return false;
    }
    if (may_wait) {
        c->trace = NULL;
        p->unfinished = true;
        return false;
    }
    e->complete = !c->smoothing || smoothing_update(&e->smoothing, c->points, weight, cache->deadline);
    cache->out_of_time = cache->out_of_time || !e->complete;
    e->stamp = ++cache->stamps;
    c->stamp = e->growing_until > cache->frame ? 0 : e->stamp;
    e->version = c->series->version;
    e->weight = weight;
    e->made_for = frame;
    trace_build(&e->trace, c->points, NULL, c->smoothing, &frame);
    if (c->superseded)
        trace_build(&e->superseded, all, c->points, NULL, &frame);
    p->unfinished = p->unfinished || !e->complete;
    return true;
}

/* A hash that changes whenever the group's band would. 0 if it cannot be computed. */
static uint64_t band_stamp(const struct plot *p, const struct curve *group)
{
    uint64_t stamp = hash_mix(p->settings.band, p->settings.log_y);
    for (size_t i = group->first_member; i < group->first_member + group->member_count; i++) {
        if (!p->members.at[i].stamp || !p->members.at[i].trace)
            return 0;
        stamp = hash_mix(stamp, p->members.at[i].stamp);
    }
    return stamp;
}

/* Groups may hold thousands of runs, so those that miss the deadline are added in later frames. */
static void trace_groups(struct plot *p, struct plot_cache *cache)
{
    enum { ALWAYS_TRACED = 64 };
    /* With so many runs the deadline may have passed already. Allow a minimum, since each extra frame is as costly. */
    const double deadline = fmax(cache->deadline, clock_steady() + LEAST_GROUP_SECONDS);
    size_t traced = 0;
    VEC_EACH (i, &p->members) {
        struct curve *const m = &p->members.at[i];
        const bool may_wait = traced >= ALWAYS_TRACED && clock_steady() > deadline;
        traced += trace_curve(p, m, cache, may_wait);
    }
    VEC_EACH (i, &p->curves) {
        struct curve *const c = &p->curves.at[i];
        struct entry *const e = entry_for(cache, c->series, c->label);
        const uint64_t stamp = band_stamp(p, c);
        if (!stamp || stamp != e->stamp)
            band_build(&e->trace, p->members.at + c->first_member, c->member_count, p);
        e->stamp = stamp;
        c->trace = &e->trace;
    }
}

/* Judged by the focused curve or, if that has only one point, by the first curve that has more. */
static bool is_stepless(const struct plot *p)
{
    const struct curve *judge = plot_focus(p);
    for (size_t i = 0; i < p->curves.len && chain_count(&judge->series->all) == 1; i++)
        judge = &p->curves.at[i];
    return judge && judge->series->stepless;
}

void plot_place(struct plot *p, struct plot_cache *cache)
{
    p->axis = p->settings.axis == X_STEP && is_stepless(p) ? X_RELATIVE : p->settings.axis;
    p->axis = p->settings.x_tag ? X_TAG : p->untimed ? X_STEP : p->axis;
    p->whole = p->settings.widened ? p->settings.at_least : EMPTY_RANGE;
    const bool log_x = p->settings.log_x && p->axis != X_CLOCK;
    VEC_EACH (i, &p->curves)
        place_curve(p, &p->curves.at[i], entry_for(cache, p->curves.at[i].series, NULL), log_x);
    VEC_EACH (i, &p->members)
        place_curve(p, &p->members.at[i], entry_for(cache, p->members.at[i].series, NULL), log_x);
    p->x = x_scale(p, log_x);
}

/* By the end of each line as it is drawn, among those that are not clipped. */
static void find_leader(struct plot *p)
{
    enum { FEWEST = 3 };
    const bool compares = p->curves.len >= FEWEST && p->lines.len < 2 && !p->merged.len;
    const enum direction better =
        compares ? metric_direction_by_name(name_bytes(p->curves.at[0].series->tag)) : DIRECTION_UNKNOWN;
    struct curve *leader = NULL;
    VEC_EACH (i, &p->curves) {
        struct curve *const c = &p->curves.at[i];
        c->leads = false;
        if (!better || !curve_line(c)->len || c->is_clipped || series_ends_nonfinite(c->series))
            continue;
        const int order = leader ? ORDER(VEC_LAST(curve_line(c)).last, VEC_LAST(curve_line(leader)).last) : 0;
        leader = !leader || order == (better == DIRECTION_HIGHER ? 1 : -1) ? c : leader;
    }
    if (leader)
        leader->leads = true;
}

void plot_compute(struct plot *p, struct plot_cache *cache, int columns)
{
    plot_place(p, cache);
    p->columns = CLAMP(columns, 2, INT16_MAX);
    p->unfinished = p->unplaced;
    p->weight = 0;
    if (p->members.len)
        trace_groups(p, cache);
    for (size_t i = 0; !p->members.len && i < p->curves.len; i++)
        trace_curve(p, &p->curves.at[i], cache, false);
    y_range_choose(p);
    find_leader(p);
}
