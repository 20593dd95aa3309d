#include "model/run.h"

#include <math.h>

const struct series *run_series(const struct run *run, const struct name *tag, enum series_kind kind)
{
    return map_get(&run->series_by_key, series_key(tag, kind));
}

static int compare_series(const void *a, const void *b)
{
    const struct series *const x = *(const struct series *const *)a;
    const struct series *const y = *(const struct series *const *)b;
    return x->kind != y->kind ? ORDER(x->kind, y->kind) : name_compare(x->tag, y->tag);
}

static void order_series(struct run *run)
{
    /* Readers deliver tags in order, so the sort is usually not needed. */
    bool in_order = true;
    for (size_t i = 1; in_order && i < run->series.len; i++)
        in_order = compare_series(&run->series.at[i - 1], &run->series.at[i]) < 0;
    if (!in_order)
        VEC_SORT(&run->series, compare_series);
    size_t at = 0;
    for (size_t kind = 0; kind <= KIND_COUNT; kind++) {
        while (at < run->series.len && run->series.at[at]->kind < kind)
            at++;
        run->kind_start[kind] = at;
    }
}

static int compare_ranks(const void *a, const void *b)
{
    return ORDER((*(const struct log_file *const *)a)->rank, (*(const struct log_file *const *)b)->rank);
}

/* TensorFlow 1 names a tag's plugin once, and not again when its writer is reopened. */
static enum series_kind kind_in_run(const struct run *run, const struct strand *strand)
{
    for (enum series_kind kind = KIND_HISTOGRAM; strand->kind == KIND_OTHER && !strand->plugin && kind < KIND_OTHER;
         kind++) {
        const struct series *const s = run_series(run, strand->tag, kind);
        if (s && s->strands && s->plugin)
            return kind;
    }
    return strand->kind;
}

/* Each series' list is built backwards. Returns whether the series is new. */
static bool attach(struct run *run, struct strand *strand)
{
    const enum series_kind kind = kind_in_run(run, strand);
    struct series *s = map_get(&run->series_by_key, series_key(strand->tag, kind));
    const bool is_new = !s;
    if (is_new) {
        s = xcalloc(1, sizeof *s);
        *s = (struct series){.run = run, .tag = strand->tag, .kind = kind};
        map_put(&run->series_by_key, series_key(s->tag, kind), s);
        VEC_PUSH(&run->series, s);
    }
    s->plugin = s->strands && s->plugin ? s->plugin : strand->plugin;
    strand->next = s->strands;
    s->strands = strand;
    return is_new;
}

static struct strand *reversed(struct strand *list)
{
    struct strand *result = NULL;
    for (struct strand *next; list; list = next) {
        next = list->next;
        list->next = result;
        result = list;
    }
    return result;
}

static bool describes_run(const struct log_file *file)
{
    return !file->is_copy && !(file->is_muted && file->traits.is_companion);
}

static void link_series(struct model *m, struct run *run)
{
    bool changed = false;
    VEC_EACH (i, &run->series) {
        run->series.at[i]->strands = NULL;
        m->series_of_kind[run->series.at[i]->kind]--;
    }
    VEC_SORT(&run->files, compare_ranks);
    VEC_EACH (i, &run->files)
        for (size_t j = 0; describes_run(run->files.at[i]) && j < run->files.at[i]->strands.len; j++)
            if (!run->files.at[i]->is_muted || run->files.at[i]->strands.at[j]->kind == KIND_HPARAMS)
                changed = attach(run, run->files.at[i]->strands.at[j]) || changed;
    size_t kept = 0;
    VEC_EACH (i, &run->series) {
        struct series *const s = run->series.at[i];
        if (s->strands) {
            s->strands = reversed(s->strands);
            s->relinked = true;
            m->series_of_kind[s->kind]++;
            run->series.at[kept++] = s;
        } else {
            map_put(&run->series_by_key, series_key(s->tag, s->kind), NULL);
            series_free(s);
            changed = true;
        }
    }
    run->series.len = kept;
    if (changed)
        order_series(run);
    m->catalogue_version += changed;
}

static void sum_up_series(struct run *run)
{
    run->has_steps = run->nonfinite = false;
    run->last_step = INT64_MIN;
    run->first_time = INFINITY;
    run->last_time = -INFINITY;
    run->densest = NULL;
    VEC_EACH (i, &run->series) {
        struct series *const s = run->series.at[i];
        series_settle(s);
        for (const struct strand *t = s->strands; t; t = t->next) {
            run->first_time = fmin(run->first_time, t->all.at[0].block->earliest);
            run->last_time = fmax(run->last_time, VEC_LAST(&t->all).block->latest);
        }
        /* The machine's statistics and the console keep their own pace, and have no steps. */
        const bool is_aside = series_is_console(s) || (series_last_block(s)->last_step == 0 &&
                                                       bytes_starts(name_bytes(s->tag), SYSTEM_TAG_PREFIX));
        if (s->kind < KIND_HPARAMS && !is_aside) {
            run->has_steps = true;
            run->last_step = MAX(run->last_step, series_last_block(s)->last_step);
        }
        if (s->kind == KIND_SCALAR) {
            run->nonfinite = run->nonfinite || s->stats.nonfinite;
            if (!is_aside && (!run->densest || chain_count(&s->all) > chain_count(&run->densest->all)))
                run->densest = s;
        }
    }
}

static double logging_interval(const struct run *run)
{
    /* Within one block, and so one file: the pause before a restart is not part of the rhythm. */
    const struct block *const last = run->densest ? VEC_LAST(&run->densest->all).block : NULL;
    return last && last->count > 1 ? fmax(0, (last->latest - last->earliest) / (last->count - 1)) : 0;
}

static void sum_up_files(struct run *run)
{
    double modified = 0;
    run->damaged = run->has_faults = false;
    run->facts = (struct log_facts){0};
    VEC_EACH (i, &run->files) {
        const struct log_file *const file = run->files.at[i];
        const bool has_faults = log_file_has_faults(file);
        run->has_faults = run->has_faults || has_faults;
        run->damaged = run->damaged || (has_faults && !file->is_muted && !file->traits.is_companion);
        modified = file->traits.is_companion ? modified : fmax(modified, file->modified);
        /* The error of a try before does not undo a success. */
        if (describes_run(file) && !(file->traits.is_companion && run->facts.outcome == OUTCOME_DONE))
            log_facts_update(&run->facts, &file->facts);
    }
    /* Copying a log makes its file new and a wrong clock can put its events in the future, so the earlier counts. */
    run->updated = fmax(run->written_at, run->last_time > 0 ? fmin(modified, run->last_time) : modified);
}

void run_settle(struct model *m, struct run *run)
{
    if (run->relink)
        link_series(m, run);
    const bool was_nonfinite = run->nonfinite;
    sum_up_series(run);
    m->divergences += run->nonfinite && !was_nonfinite;
    run->logging_interval = logging_interval(run);
    sum_up_files(run);
    run->unsettled = run->relink = false;
}

void run_free(struct run *run)
{
    VEC_EACH (i, &run->series)
        series_free(run->series.at[i]);

    VEC_FREE(&run->series);
    VEC_FREE(&run->files);
    map_free(&run->series_by_key);
    free(run);
}
