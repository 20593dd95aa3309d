/* Whether a point is current depends on those after it, so a strand is judged in one sweep from its end. Blocks whose
 * steps advance are judged unopened, and a sweep after a few new points stops where it meets the last one. */
#include "model/strand.h"

enum zeros { NO_ZEROS, STRAY_ZEROS, REAL_ZEROS };

/* What the points passed so far mean for those before them. */
struct sweep {
    int64_t ceiling;   /* from all but the row of points at `next_step` */
    int64_t next_step; /* of the last point passed that was no stray */
    bool has_next;
    enum zeros zeros; /* the verdict on the row of points at step 0 that is being passed */
};

/* Where a sweep was when it had just passed a link. */
struct waypoint {
    struct sweep sweep;
    size_t link;
    uint64_t serial;   /* of the link before that */
    size_t kept_links; /* that the links before it gave */
};

struct supersession {
    struct strand_context context;
    struct chain kept;
    uint64_t version; /* of the points that were judged */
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

void strand_add(struct strand *s, struct block *block)
{
    s->ordered = s->ordered && block->ordered && block->first_step >= s->highest_step;
    s->lowest_step = MIN(s->lowest_step, block->lowest_step);
    s->highest_step = MAX(s->highest_step, block->highest_step);
    s->changed = true;
    chain_push(&s->all, block);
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

/* Passes a point that is no stray, and returns whether it is current. */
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
    return link == old->link && all->at[link - 1].serial == old->serial && w->ceiling == old->sweep.ceiling &&
           w->next_step == old->sweep.next_step && w->has_next == old->sweep.has_next && w->zeros == old->sweep.zeros;
}

static void sweep_strand(const struct strand *s, struct supersession *out)
{
    /* The last link is made anew as points arrive, and what it means for the one before may still change. */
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
