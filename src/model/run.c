#include "model/run.h"

#include "model/computed_series.h"
#include "model/continuation.h"
#include "model/defined/defined.h"
#include "model/findings/findings.h"
#include "model/metric_index.h"
#include "model/nan_verdict.h"
#include "model/plan.h"
#include "model/run_facts.h"
#include "model/run_series.h"

#include <math.h>

static bool is_printed_beside_logger(const struct series *s)
{
    return s->run->has_logger && s->all.at[0].block->file->facts.source == SOURCE_CONSOLE;
}

/* Whether the series' steps are not training steps. System metrics and the console's text have none. rsl_rl logs some
 * tags a second time as TAG/time, with seconds as the step. A console may count in other units than the job's logger.
 */
static bool is_aside(const struct series *s)
{
    const struct bytes tag = name_bytes(s->tag);
    const struct name *const twin =
        bytes_ends(tag, "/time") ? name_find(bytes_at(tag.data, tag.len - strlen("/time"))) : NULL;
    return s->kind == KIND_CONSOLE || (series_last_block(s)->last_step == 0 && bytes_starts(tag, SYSTEM_TAG_PREFIX)) ||
           (is_printed_beside_logger(s) && !s->run->console_counts_alike) ||
           (twin && run_series(s->run, twin, KIND_SCALAR));
}

/* The series at that position. Of thousands, none is in the cache by its turn. */
static struct series *series_in_turn(const struct run *run, size_t position)
{
    enum { NEAR = 4, FURTHER = 8, FURTHEST = 12 };
    if (position + FURTHEST < run->series.len) {
        struct series *const *const at = run->series.at + position;
        __builtin_prefetch(at[FURTHEST]->strands);
        __builtin_prefetch(at[FURTHER]->strands->all.at);
        __builtin_prefetch(at[FURTHER]->tag);
        block_prefetch(at[NEAR]->strands->all.at[0].block);
    }
    return run->series.at[position];
}

static void sum_up_series(struct run *run)
{
    run->has_steps = run->nonfinite = false;
    run->last_step = INT64_MIN;
    run->first_time = INFINITY;
    run->last_time = -INFINITY;
    run->densest = NULL;
    bool may_be_nan = false;
    run->has_logger = false;
    VEC_EACH (i, &run->files)
        run->has_logger |= run->files.at[i]->has_scalars && run->files.at[i]->facts.source != SOURCE_CONSOLE;
    VEC_EACH (i, &run->series)
        series_settle(series_in_turn(run, i));
    VEC_EACH (i, &run->duplicates)
        series_settle(run->duplicates.at[i]);
    run->console_counts_alike = (run->duplicates.len || run->relink) && run_continue_series(run);
    VEC_EACH (i, &run->series) {
        const struct series *const s = series_in_turn(run, i);
        for (const struct strand *t = s->strands; t && t->file != run->samples; t = t->next) {
            run->first_time = fmin(run->first_time, t->all.at[0].block->earliest);
            run->last_time = fmax(run->last_time, VEC_LAST(&t->all).block->latest);
        }
        const bool has_steps = s->kind < KIND_HPARAMS && !is_aside(s);
        if (has_steps) {
            run->has_steps = true;
            run->last_step = MAX(run->last_step, series_last_block(s)->last_step);
        }
        if (has_steps && s->kind == KIND_SCALAR && !is_printed_beside_logger(s) &&
            (!run->densest || chain_count(&s->all) > chain_count(&run->densest->all)))
            run->densest = s;
        may_be_nan = may_be_nan || (s->kind == KIND_SCALAR && (s->stats.nonfinite || s->stats.min == 0));
    }
    for (size_t i = 0; may_be_nan && !run->nonfinite && i < run->kind_start[KIND_SCALAR + 1]; i++)
        run->nonfinite = series_nan_is_fatal(run->series.at[i]);
}

static double logging_interval(const struct run *run)
{
    /* Use one block, and so one file, to leave out the pause before a restart. */
    const struct block *const last =
        run->densest ? run->densest->all.at[series_timed_links(run->densest) - 1].block : NULL;
    return last && last->count > 1 ? fmax(0, (last->latest - last->earliest) / (last->count - 1)) : 0;
}

void run_settle(struct model *m, struct run *run)
{
    defined_withdraw(run);
    run->relink = run->relink || (run->sources.len > 1 && !run_files_are_in_order(run));
    if (run->relink)
        run_link_series(m, run);
    const bool was_nonfinite = run->nonfinite;
    sum_up_series(run);
    m->nan_runs_seen += run->nonfinite && !was_nonfinite;
    run->logging_interval = logging_interval(run);
    run_sum_up_files(run);
    run->plan = run->relink ? plan_in(run_series_of(run, KIND_HPARAMS)) : run->plan;
    run->version = chain_new_serial();
    run->unsettled = run->relink = false;
}

void run_free(struct run *run)
{
    defined_free_run(run);
    VEC_EACH (i, &run->series)
        series_free(run->series.at[i]);
    run_free_duplicates(run);
    computed_set_free(run->computed);
    diagnosis_free(run->diagnosis);
    if (run->samples)
        log_file_free(run->samples);
    VEC_FREE(&run->series);
    VEC_FREE(&run->files);
    VEC_FREE(&run->sources);
    metric_index_free(run->metrics);
    map_free(&run->series_by_key);
    free(run);
}
