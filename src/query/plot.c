#include "query/plot.h"

#include "query/yrange.h"

/* A series' address is only a key here: what is kept is checked against chain serials, which are never reused. */
struct entry {
    uint64_t frame;
    struct smoothing smoothing;
    struct trace trace, superseded;

    /* What the traces were made from. */
    struct trace_frame made_for;
    uint64_t version;
    double weight;
    bool complete;

    /* What the extent was made from. */
    struct range extent;
    struct abscissa extent_abscissa;
    uint64_t extent_version;
    bool extent_positive;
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
    *cache = (struct plot_cache){kept, cache->frame + 1, deadline};
}

void plot_cache_free(struct plot_cache *cache)
{
    size_t cursor = 0;
    for (struct entry *e; (e = map_next(&cache->entries, &cursor));)
        free_entry(e);
    map_free(&cache->entries);
}

static struct entry *entry_for(struct plot_cache *cache, const struct series *series)
{
    struct entry *e = map_get(&cache->entries, map_key(series));
    if (!e) {
        e = xcalloc(1, sizeof *e);
        map_put(&cache->entries, map_key(series), e);
    }
    e->frame = cache->frame;
    return e;
}

const struct curve *plot_focus(const struct plot *p)
{
    VEC_EACH (i, &p->curves)
        if (p->curves.at[i].focused)
            return &p->curves.at[i];
    return p->curves.len ? &p->curves.at[0] : NULL;
}

double curve_x(const struct curve *c, uint64_t index)
{
    const struct point point = chain_point(c->points, index);
    return abscissa_of(c->abscissa, point.step, point.wall_time);
}

static bool same_abscissa(struct abscissa a, struct abscissa b)
{
    return a.by_time == b.by_time && a.origin == b.origin;
}

static void place_curve(struct plot *p, struct curve *c, struct entry *e, bool positive)
{
    const struct chain *const all = &c->series->all;
    const double start = all->at[0].block->first_time;
    c->abscissa = (struct abscissa){p->axis != X_STEP, p->axis == X_RELATIVE && isfinite(start) ? start : 0};
    c->points = c->abscissa.by_time && series_is_stepless(c->series) ? all : series_current(c->series);
    if (e->extent_version != chain_version(all) || e->extent_positive != positive ||
        !same_abscissa(e->extent_abscissa, c->abscissa)) {
        e->extent = EMPTY_RANGE;
        abscissa_extend(c->abscissa, all, positive, &e->extent);
        e->extent_version = chain_version(all);
        e->extent_positive = positive;
        e->extent_abscissa = c->abscissa;
    }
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
        x.hi = fmax(x.hi, ceil(x.hi / grain) * grain);
    }
    return x;
}

static bool same_frame(const struct trace_frame *a, const struct trace_frame *b)
{
    return same_abscissa(a->abscissa, b->abscissa) && a->x.lo == b->x.lo && a->x.hi == b->x.hi &&
           a->x.log == b->x.log && a->columns == b->columns && a->log_y == b->log_y;
}

static void trace_curve(struct plot *p, struct curve *c, struct entry *e, double deadline)
{
    const struct chain *const all = &c->series->all;
    const struct trace_frame frame = {c->abscissa, p->x, p->columns, p->settings.log_y};
    const bool varies = c->points == all ? chain_count(all) > 1 : c->series->stats.min < c->series->stats.max;
    const double weight = varies ? p->settings.smoothing : 0;
    c->smoothing = weight > 0 ? &e->smoothing : NULL;
    c->trace = &e->trace;
    c->superseded = c->points == all ? NULL : &e->superseded;
    if (e->complete && e->version == chain_version(all) && e->weight == weight && same_frame(&e->made_for, &frame))
        return;
    e->complete = !c->smoothing || smoothing_update(&e->smoothing, c->points, weight, deadline);
    e->version = chain_version(all);
    e->weight = weight;
    e->made_for = frame;
    trace_build(&e->trace, c->points, NULL, c->smoothing, &frame);
    if (c->superseded)
        trace_build(&e->superseded, all, c->points, NULL, &frame);
    p->unfinished = p->unfinished || !e->complete;
}

void plot_compute(struct plot *p, struct plot_cache *cache, int columns)
{
    const struct curve *const focus = plot_focus(p);
    p->axis = p->settings.axis == X_STEP && focus && series_is_stepless(focus->series) ? X_RELATIVE : p->settings.axis;
    p->columns = CLAMP(columns, 2, INT16_MAX);
    p->whole = EMPTY_RANGE;
    p->unfinished = false;
    const bool log_x = p->settings.log_x && p->axis != X_CLOCK;
    VEC_EACH (i, &p->curves)
        place_curve(p, &p->curves.at[i], entry_for(cache, p->curves.at[i].series), log_x);
    p->x = x_scale(p, log_x);
    VEC_EACH (i, &p->curves)
        trace_curve(p, &p->curves.at[i], entry_for(cache, p->curves.at[i].series), cache->deadline);
    yrange_choose(p);
}
