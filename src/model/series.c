#include "model/series.h"

#include "model/log_file.h"

#include <math.h>

static void reset_stats(struct series *s)
{
    s->stats = (struct series_stats){INFINITY, -INFINITY, NO_POINT, NO_POINT, NO_POINT, 0};
}

static void fold_stats(struct series *s, const struct link *links, size_t count)
{
    struct series_stats *const stats = &s->stats;
    const struct link *lowest = NULL;
    const struct link *highest = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct block *const b = links[i].block;
        if (b->min < stats->min) {
            stats->min = b->min;
            lowest = &links[i];
        }
        if (b->max > stats->max) {
            stats->max = b->max;
            highest = &links[i];
        }
        if (b->nonfinite && !stats->nonfinite)
            stats->first_nonfinite_at = links[i].start + block_find(b, NAN);
        stats->nonfinite += b->nonfinite;
    }
    if (lowest)
        stats->min_at = lowest->start + block_find(lowest->block, stats->min);
    if (highest)
        stats->max_at = highest->start + block_find(highest->block, stats->max);
}

/* `changed` is the first current link that has changed, and `known` is how many links the statistics already cover. */
static void sum_up(struct series *s, size_t changed, size_t known)
{
    const struct chain *const current = series_current(s);
    const size_t from = changed < known ? 0 : known;
    if (from == 0)
        reset_stats(s);
    if (s->kind == KIND_SCALAR && current->len > from)
        fold_stats(s, current->at + from, current->len - from);
    s->count = chain_count(current);
    s->superseded = chain_count(&s->all) - s->count;
    s->version = chain_new_serial();
}

void series_append(struct series *s, struct block *block)
{
    const size_t known = s->all.len;
    chain_push(&s->all, block);
    sum_up(s, s->all.len - 1, known);
}

void series_truncate(struct series *s, size_t links)
{
    chain_truncate(&s->all, links);
    sum_up(s, 0, 0);
}

/* Makes a chain of the strands of a line, and returns its first link that has changed. */
static size_t join_strands(struct chain *out, const struct strand *first, uint32_t line, const struct chain *tail,
                           bool only_current)
{
    size_t at = 0;
    size_t changed = SIZE_MAX;
    for (const struct strand *s = first; s; s = s->next)
        if (s->line == line)
            chain_mirror(out, &at, only_current ? strand_current(s) : &s->all, &changed);
    chain_mirror(out, &at, tail, &changed);
    chain_truncate(out, at);
    return MIN(changed, at);
}

/* With `afresh`, the statistics in `out` do not describe its chains, and are recomputed. */
static void join_line(struct series *out, const struct strand *first, uint32_t line, bool afresh)
{
    const bool had_survivors = out->survivors.len > 0;
    const size_t known = series_current(out)->len;
    bool has_survivors = false;
    for (const struct strand *s = first; s && out->kind == KIND_SCALAR; s = s->next)
        has_survivors = has_survivors || (s->line == line && chain_count(strand_current(s)) < chain_count(&s->all));
    size_t changed = join_strands(&out->all, first, line, &out->tail, false);
    if (has_survivors)
        changed = join_strands(&out->survivors, first, line, &out->tail, true);
    else
        chain_free(&out->survivors);
    sum_up(out, changed, afresh || has_survivors != had_survivors ? 0 : known);
}

static void keep_lines(struct series *s, size_t count)
{
    while (s->lines && s->lines->each.len > count)
        series_free(s->lines->each.at[--s->lines->each.len]);
    if (s->lines && count == 0) {
        VEC_FREE(&s->lines->each);
        free(s->lines);
        s->lines = NULL;
    }
}

/* Replaces the index in *held with `offered` if that point is better (order > 0), or as good and at a lower step. */
static void prefer(const struct series *s, uint64_t *held, uint64_t offered, int order)
{
    if (*held == NO_POINT || order > 0 || (order == 0 && series_point(s, offered).step < series_point(s, *held).step))
        *held = offered;
}

static void sum_up_lines(struct series *s)
{
    struct series_stats *const all = &s->stats;
    reset_stats(s);
    s->count = 0;
    VEC_EACH (i, &s->lines->each) {
        const struct series_stats *const own = &s->lines->each.at[i]->stats;
        if (own->min_at != NO_POINT) {
            prefer(s, &all->min_at, s->count + own->min_at, ORDER(all->min, own->min));
            prefer(s, &all->max_at, s->count + own->max_at, ORDER(own->max, all->max));
        }
        if (own->nonfinite)
            prefer(s, &all->first_nonfinite_at, s->count + own->first_nonfinite_at, 0);
        all->min = fmin(all->min, own->min);
        all->max = fmax(all->max, own->max);
        all->nonfinite += own->nonfinite;
        s->count += s->lines->each.at[i]->count;
    }
}

static void join_lines(struct series *s, const uint32_t *lines, size_t count)
{
    if (!s->lines)
        s->lines = xcalloc(1, sizeof *s->lines);
    keep_lines(s, count);
    size_t furthest = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == s->lines->each.len)
            VEC_PUSH(&s->lines->each, xcalloc(1, sizeof *s));
        struct series *const line = s->lines->each.at[i];
        line->run = s->run;
        line->tag = s->tag;
        line->stepless = s->stepless;
        join_line(line, s->strands, lines[i], false);
        furthest = series_last_block(line)->last_step >= series_last_block(s->lines->each.at[furthest])->last_step
                       ? i
                       : furthest;
    }
    join_line(s, s->strands, lines[furthest], true);
    sum_up_lines(s);
}

/* A strand, with the context that the other strands of its series give it. */
struct placed {
    struct strand *strand;
    int64_t step_before;
    bool is_second_evaluation;
    int64_t lowest_ceiling; /* the lowest that it or any later strand puts on earlier files */
};

/* Whether the strand only repeats an earlier value at the step where the one before ended. A trainer logs that when it
 * has loaded its best checkpoint to evaluate it again; it is not the value at that step. */
static bool is_second_evaluation(const struct strand *s, const struct strand *before)
{
    if (!before || s->kind != KIND_SCALAR || chain_count(&s->all) != 1 || s->lowest_step <= 0)
        return false;
    const double value = number_real(chain_point(&s->all, 0).value);
    const struct point end = chain_point(&before->all, chain_count(&before->all) - 1);
    if (end.step != s->lowest_step || number_real(end.value) == value)
        return false;
    VEC_EACH (i, &before->all) {
        const struct block *const b = before->all.at[i].block;
        for (size_t j = 0; b->min <= value && value <= b->max && j < b->count; j++)
            if (number_real(block_value(b, j)) == value)
                return true;
    }
    return false;
}

/* Files are sorted by start time, so once one starts after a given file has ended, all later ones do too. */
static void resolve_strands(struct placed *all, size_t count, bool stepless)
{
    for (size_t i = 0; i < count; i++) {
        size_t before = i;
        while (before > 0 && log_files_overlap(all[before - 1].strand->file, all[i].strand->file))
            before--;
        const struct strand *const earlier = before ? all[before - 1].strand : NULL;
        all[i].step_before = earlier ? strand_last_set_step(earlier, earlier->all.len, all[before - 1].step_before) : 0;
        all[i].is_second_evaluation = is_second_evaluation(all[i].strand, earlier);
    }
    for (size_t i = count; i-- > 0;) {
        size_t after = i + 1;
        while (after < count && log_files_overlap(all[i].strand->file, all[after].strand->file))
            after++;
        const int64_t ceiling = after < count && !stepless ? all[after].lowest_ceiling : INT64_MAX;
        const bool is_stray = all[i].is_second_evaluation;
        const struct strand_context context = {is_stray ? MIN(ceiling, all[i].strand->lowest_step - 1) : ceiling,
                                               all[i].step_before};
        const int64_t resolved = strand_resolve(all[i].strand, context);
        const int64_t own = is_stray ? ceiling : resolved;
        all[i].lowest_ceiling = i + 1 < count ? MIN(own, all[i + 1].lowest_ceiling) : own;
    }
}

static void resolve(struct series *s)
{
    s->stepless = s->strands->next || chain_count(&s->strands->all) > 1;
    for (const struct strand *t = s->strands; t; t = t->next)
        s->stepless = s->stepless && t->lowest_step == t->highest_step && t->lowest_step == s->strands->lowest_step;
    if (!s->strands->next) {
        strand_resolve(s->strands, ALONE);
        return;
    }
    VEC(struct placed) all = {0};
    for (struct strand *t = s->strands; t; t = t->next)
        VEC_PUSH(&all, (struct placed){t});
    resolve_strands(all.at, all.len, s->stepless);
    VEC_FREE(&all);
}

/* Returns how many lines there are. */
static uint32_t assign_lines(struct series *s)
{
    struct writers writers = {0};
    const bool may_differ = s->kind == KIND_SCALAR && s->strands->next;
    for (struct strand *t = s->strands; t; t = t->next) {
        const uint32_t line = may_differ ? writers_assign(&writers, t->file) : 0;
        t->changed = t->changed || t->line != line;
        t->line = line;
    }
    const size_t count = MAX(writers.latest.len, 1);
    VEC_FREE(&writers.latest);
    return (uint32_t)count;
}

static bool has_current_points(const struct series *s, uint32_t line)
{
    for (const struct strand *t = s->strands; t; t = t->next)
        if (t->line == line && strand_current(t)->len)
            return true;
    return false;
}

void series_settle(struct series *s)
{
    /* Histograms are all listed, but --check needs to know which of them a later file has superseded. */
    if (s->kind <= KIND_HISTOGRAM)
        resolve(s);
    const uint32_t line_count = assign_lines(s);
    bool changed = s->relinked;
    uint64_t points = chain_count(&s->tail);
    for (struct strand *t = s->strands; t; t = t->next) {
        changed = changed || t->changed;
        points += chain_count(&t->all);
        t->changed = false;
    }
    s->relinked = false;
    if (!changed)
        return;

    VEC(uint32_t) lines = {0};
    for (uint32_t line = 0; line_count > 1 && line < line_count; line++)
        if (has_current_points(s, line))
            VEC_PUSH(&lines, line);
    if (lines.len > 1) {
        join_lines(s, lines.at, lines.len);
    } else {
        join_line(s, s->strands, lines.len ? lines.at[0] : 0, s->lines != NULL);
        keep_lines(s, 0);
    }
    s->superseded = points - s->count;
    VEC_FREE(&lines);
}

void series_free(struct series *s)
{
    keep_lines(s, 0);
    chain_free(&s->all);
    chain_free(&s->survivors);
    chain_free(&s->tail);
    free(s);
}

const struct block *series_block_at(const struct series *s, uint64_t *index)
{
    const struct series *line = series_line(s, 0);
    for (size_t i = 1; *index >= line->count; i++) {
        *index -= line->count;
        line = series_line(s, i);
    }
    const struct link *const link = &series_current(line)->at[chain_link_of(series_current(line), *index)];
    *index -= link->start;
    return link->block;
}
