/* Whether a point is current depends on the later points, so a strand is resolved in one backward sweep. Blocks whose
 * steps advance are resolved without unpacking, and after a few new points a sweep stops as soon as it reaches the
 * state that the previous sweep saved. A stray is a point logged at step 0 by mistake; see man/charts.roff. */
#include "model/strand.h"

#include "base/limits.h"

#include <math.h>

enum zeros { NO_ZEROS, STRAY_ZEROS, REAL_ZEROS };

/* The state of a sweep: how the points visited so far constrain the earlier ones. */
struct sweep {
    int64_t ceiling;   /* set by all the visited points except those at `next_step` */
    int64_t next_step; /* of the last point visited that was not a stray */
    bool has_next;
    enum zeros zeros; /* how the consecutive points at step 0 that are being visited were classified */
};

/* The state of a sweep just after it visited a link. */
struct waypoint {
    struct sweep sweep;
    size_t link;
    uint64_t serial;   /* of the link before that */
    size_t kept_links; /* how many links of `kept` came from the links before it */
};

struct supersession {
    struct strand_context context;
    struct chain kept;
    uint64_t version; /* of the points that were resolved */
    int64_t earlier_ceiling;
    struct waypoint waypoint;
};

struct strand *strand_create(const struct log_file *file, const struct name *tag, enum series_kind kind)
{
    struct strand *const s = xmalloc(sizeof *s);
    *s = (struct strand){.file = file,
                         .tag = tag,
                         .kind = (uint8_t)kind,
                         .id = chain_new_serial(),
                         .ordered = true,
                         .lowest_step = INT64_MAX,
                         .highest_step = INT64_MIN};
    return s;
}

static void note_steps(struct strand *s, const struct block *block)
{
    s->ordered = s->ordered && block->ordered && block->first_step >= s->highest_step;
    s->lowest_step = MIN(s->lowest_step, block->lowest_step);
    s->highest_step = MAX(s->highest_step, block->highest_step);
}

void strand_add(struct strand *s, struct block *block)
{
    note_steps(s, block);
    s->changed = true;
    chain_push(&s->all, block);
}

static void keep_links(struct strand *s, size_t links)
{
    chain_truncate(&s->all, links);
    s->ordered = true;
    s->lowest_step = INT64_MAX;
    s->highest_step = INT64_MIN;
    VEC_EACH (i, &s->all)
        note_steps(s, s->all.at[i].block);
}

/* Takes over the block. NULL if no point is left. */
static struct block *block_slice(struct block *block, size_t from, size_t to)
{
    if (to - from == block->count)
        return block;
    bool dropped[BLOCK_POINTS];
    for (size_t i = 0; i < block->count; i++)
        dropped[i] = i < from || i >= to;
    struct block *const slice = from < to ? block_without(block, dropped) : NULL;
    block_release(block);
    return slice;
}

void strand_drop_unconfirmed(struct strand *s)
{
    if (!s->unconfirmed)
        return;
    const uint64_t kept = chain_count(&s->all) - s->unconfirmed;
    const size_t link = chain_link_of(&s->all, kept);
    struct block *const rest = block_slice(block_retain(s->all.at[link].block), 0, kept - s->all.at[link].start);
    keep_links(s, link);
    if (rest)
        strand_add(s, rest);
    s->unconfirmed = 0;
    s->changed = true;
}

struct block *strand_confirm(struct strand *s, struct block *block)
{
    size_t same = 0;
    for (; s->unconfirmed && same < block->count; same++, s->unconfirmed--)
        if (!point_same(chain_point(&s->all, chain_count(&s->all) - s->unconfirmed), block_point(block, same)))
            break;
    if (same < block->count)
        strand_drop_unconfirmed(s);
    return block_slice(block, same, block->count);
}

void strand_shift(struct strand *s, int64_t steps)
{
    struct chain old = s->all;
    s->all = (struct chain){0};
    keep_links(s, 0);
    VEC_EACH (i, &old)
        strand_add(s, block_shift(block_retain(old.at[i].block), steps));
    chain_free(&old);
}

struct numbered_point {
    struct point point;
    size_t number; /* makes the sort stable */
};

typedef VEC(struct numbered_point) numbered_points;

/* Points without times come first, and keep their order. */
static int compare_times(struct point a, struct point b)
{
    if (isnan(a.wall_time) || isnan(b.wall_time))
        return ORDER(!isnan(a.wall_time), !isnan(b.wall_time));
    return a.wall_time != b.wall_time ? ORDER(a.wall_time, b.wall_time) : ORDER(a.step, b.step);
}

static int compare_numbered(const void *a, const void *b)
{
    const struct numbered_point *const x = a;
    const struct numbered_point *const y = b;
    const int order = compare_times(x->point, y->point);
    return order ? order : ORDER(x->number, y->number);
}

static void unpack_onto(numbered_points *out, const struct block *b)
{
    struct block_points points;
    block_unpack(b, &points);
    for (size_t i = 0; i < b->count; i++)
        VEC_PUSH(out, (struct numbered_point){{points.steps[i], points.times[i], block_value(b, i)}, out->len});
}

/* How many of the strand's links end before any of the points. */
static size_t links_before(const struct strand *s, const numbered_points *points, bool *are_in_order)
{
    struct point earliest = {0};
    *are_in_order = true;
    VEC_EACH (i, points) {
        const struct point p = points->at[i].point;
        *are_in_order = *are_in_order && (i == 0 || compare_times(points->at[i - 1].point, p) <= 0);
        earliest = i == 0 || compare_times(p, earliest) < 0 ? p : earliest;
    }
    size_t links = s->all.len;
    while (links && chain_count(&s->all) - s->all.at[links - 1].start <= LIMIT_REORDERED_POINTS &&
           compare_times(earliest, block_point(s->all.at[links - 1].block, s->all.at[links - 1].block->count - 1U)) < 0)
        links--;
    return links;
}

void strand_add_by_time(struct strand *s, struct block *block)
{
    numbered_points points = {0};
    bool are_in_order;
    unpack_onto(&points, block);
    const size_t kept = links_before(s, &points, &are_in_order);
    if (are_in_order && kept == s->all.len) {
        strand_add(s, block);
        VEC_FREE(&points);
        return;
    }
    points.len = 0;
    for (size_t i = kept; i < s->all.len; i++)
        unpack_onto(&points, s->all.at[i].block);
    unpack_onto(&points, block);
    block_release(block);
    VEC_SORT(&points, compare_numbered);
    keep_links(s, kept);
    struct block_builder builder = {0};
    VEC_EACH (i, &points) {
        const struct point p = points.at[i].point;
        builder_add(&builder, p.step, p.wall_time, p.value);
        if (builder.count == BLOCK_POINTS || i + 1 == points.len)
            strand_add(s, builder_seal(&builder, s->file));
    }
    builder_free(&builder);
    VEC_FREE(&points);
}

static void forget_supersession(struct strand *s)
{
    if (s->supersession)
        chain_free(&s->supersession->kept);
    free(s->supersession);
    s->supersession = NULL;
}

void strand_free(struct strand *s)
{
    forget_supersession(s);
    chain_free(&s->all);
    free(s);
}

static int64_t last_set_step(const int64_t *steps, size_t count)
{
    while (count && steps[count - 1] == 0)
        count--;
    return count ? steps[count - 1] : 0;
}

int64_t strand_last_set_step(const struct strand *s, size_t links, int64_t otherwise)
{
    while (links--) {
        const struct block *const b = s->all.at[links].block;
        if (b->last_step)
            return b->last_step;
        if (b->lowest_step || b->highest_step) {
            int64_t steps[BLOCK_POINTS];
            block_steps(b, steps);
            return last_set_step(steps, b->count);
        }
    }
    return otherwise;
}

static int64_t step_below(int64_t step)
{
    return step - (step > INT64_MIN);
}

static int64_t ceiling_before(const struct sweep *w)
{
    return w->has_next ? MIN(w->ceiling, step_below(w->next_step)) : w->ceiling;
}

/* Visits a point that is not a stray, and returns whether it is current. */
static bool pass(struct sweep *w, int64_t step)
{
    if (step != w->next_step)
        w->ceiling = ceiling_before(w);
    w->next_step = step;
    w->has_next = true;
    w->zeros = step == 0 ? REAL_ZEROS : NO_ZEROS;
    return step <= w->ceiling;
}

/* Returns how many of the link's points are superseded. They are flagged only if that is some but not all. */
static size_t pass_link(struct sweep *w, const struct strand *s, size_t link, bool superseded[BLOCK_POINTS])
{
    const struct block *const b = s->all.at[link].block;
    const bool spans_zero = b->lowest_step <= 0 && b->highest_step >= 0;
    struct sweep unopened = *w;
    const bool last_is_current = pass(&unopened, b->last_step);
    const bool first_is_current = pass(&unopened, b->first_step);
    if (b->lowest_step > w->ceiling || (b->ordered && !spans_zero && first_is_current == last_is_current)) {
        *w = unopened;
        return last_is_current ? 0 : b->count;
    }

    int64_t steps[BLOCK_POINTS];
    size_t count = 0;
    block_steps(b, steps);
    for (size_t i = b->count; i-- > 0;) {
        if (steps[i] == 0 && w->zeros == NO_ZEROS) {
            int64_t before = last_set_step(steps, i);
            before = before ? before : strand_last_set_step(s, link, s->supersession->context.step_before);
            w->zeros = before > 0 && (!w->has_next || w->next_step >= before) ? STRAY_ZEROS : REAL_ZEROS;
        }
        superseded[i] = (steps[i] == 0 && w->zeros == STRAY_ZEROS) || !pass(w, steps[i]);
        count += superseded[i];
    }
    return count;
}

static bool meets(const struct waypoint *old, const struct sweep *w, const struct chain *all, size_t link)
{
    return link == old->link && chain_keeps_link(all, link - 1, old->serial) && w->ceiling == old->sweep.ceiling &&
           w->next_step == old->sweep.next_step && w->has_next == old->sweep.has_next && w->zeros == old->sweep.zeros;
}

static void sweep_strand(const struct strand *s, struct supersession *out)
{
    /* The last link is rebuilt as points arrive, and its effect on the previous link may still change. */
    const size_t next_waypoint = s->all.len - MIN(s->all.len, 2);
    struct waypoint waypoint = {0};
    struct sweep w = {.ceiling = out->context.ceiling};
    VEC(struct block *) backwards = {0};
    size_t link = s->all.len;
    for (; link > 0 && !meets(&out->waypoint, &w, &s->all, link); link--) {
        struct block *const b = s->all.at[link - 1].block;
        bool superseded[BLOCK_POINTS];
        const size_t count = pass_link(&w, s, link - 1, superseded);
        if (count < b->count)
            VEC_PUSH(&backwards, count ? block_without(b, superseded) : block_retain(b));
        if (link - 1 == next_waypoint && next_waypoint)
            waypoint = (struct waypoint){w, next_waypoint, s->all.at[next_waypoint - 1].serial, backwards.len};
    }
    if (link == 0)
        out->earlier_ceiling = ceiling_before(&w);
    chain_truncate(&out->kept, link ? out->waypoint.kept_links : 0);
    while (backwards.len)
        chain_link(&out->kept, backwards.at[--backwards.len]);
    waypoint.kept_links = out->kept.len - waypoint.kept_links;
    out->waypoint = waypoint;
    VEC_FREE(&backwards);
}

int64_t strand_resolve(struct strand *s, struct strand_context context)
{
    const bool may_have_strays = context.step_before > 0 && s->lowest_step == 0;
    if (s->ordered && s->highest_step <= context.ceiling && !may_have_strays) {
        s->changed = s->changed || s->supersession;
        forget_supersession(s);
        return MIN(context.ceiling, step_below(s->lowest_step));
    }
    if (!s->supersession)
        s->supersession = xcalloc(1, sizeof *s->supersession);
    struct supersession *const known = s->supersession;
    if (known->context.step_before != context.step_before)
        known->waypoint = (struct waypoint){0};
    if (known->version != chain_version(&s->all) || memcmp(&known->context, &context, sizeof context) != 0) {
        known->context = context;
        known->version = chain_version(&s->all);
        sweep_strand(s, known);
        s->changed = true;
    }
    return known->earlier_ceiling;
}

const struct chain *strand_current(const struct strand *s)
{
    return s->supersession ? &s->supersession->kept : &s->all;
}

int64_t strand_ceiling(const struct strand *s)
{
    return s->supersession ? s->supersession->context.ceiling : INT64_MAX;
}

void strand_flag_superseded(const struct strand *s, size_t first_link, bool *superseded)
{
    struct sweep w = {.ceiling = strand_ceiling(s)};
    for (size_t link = s->all.len; link-- > first_link;) {
        const size_t size = s->all.at[link].block->count;
        bool *const flags = superseded + (s->all.at[link].start - s->all.at[first_link].start);
        bool some[BLOCK_POINTS];
        const size_t count = s->supersession ? pass_link(&w, s, link, some) : 0;
        for (size_t i = 0; i < size; i++)
            flags[i] = count == size || (count && some[i]);
    }
}
