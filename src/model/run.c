#include "model/run.h"

#include "model/computed_series.h"
#include "model/nan_verdict.h"
#include "model/plan.h"
#include "model/run_series.h"

#include <math.h>

/* Whether the series' steps are not training steps. System metrics and the console have none. rsl_rl logs some tags a
 * second time as TAG/time, with seconds as the step. */
static bool is_aside(const struct series *s)
{
    const struct bytes tag = name_bytes(s->tag);
    const struct name *const twin =
        bytes_ends(tag, "/time") ? name_find(bytes_at(tag.data, tag.len - strlen("/time"))) : NULL;
    return s->kind == KIND_CONSOLE || (series_last_block(s)->last_step == 0 && bytes_starts(tag, SYSTEM_TAG_PREFIX)) ||
           (twin && run_series(s->run, twin, KIND_SCALAR));
}

static void sum_up_series(struct run *run)
{
    run->has_steps = run->nonfinite = false;
    run->last_step = INT64_MIN;
    run->first_time = INFINITY;
    run->last_time = -INFINITY;
    run->densest = NULL;
    bool may_be_nan = false;
    VEC_EACH (i, &run->series) {
        struct series *const s = run->series.at[i];
        series_settle(s);
        for (const struct strand *t = s->strands; t; t = t->next) {
            run->first_time = fmin(run->first_time, t->all.at[0].block->earliest);
            run->last_time = fmax(run->last_time, VEC_LAST(&t->all).block->latest);
        }
        const bool has_steps = s->kind < KIND_HPARAMS && !is_aside(s);
        if (has_steps) {
            run->has_steps = true;
            run->last_step = MAX(run->last_step, series_last_block(s)->last_step);
        }
        if (has_steps && s->kind == KIND_SCALAR &&
            (!run->densest || chain_count(&s->all) > chain_count(&run->densest->all)))
            run->densest = s;
        may_be_nan = may_be_nan || (s->kind == KIND_SCALAR && (s->stats.nonfinite || s->stats.min == 0));
    }
    for (size_t i = 0; may_be_nan && !run->nonfinite && i < run->kind_start[KIND_SCALAR + 1]; i++)
        run->nonfinite = series_nan_is_fatal(run->series.at[i]);
    VEC_EACH (i, &run->duplicates)
        series_settle(run->duplicates.at[i]);
}

static double logging_interval(const struct run *run)
{
    /* Use one block, and so one file, to leave out the pause before a restart. */
    const struct block *const last = run->densest ? VEC_LAST(&run->densest->all).block : NULL;
    return last && last->count > 1 ? fmax(0, (last->latest - last->earliest) / (last->count - 1)) : 0;
}

/* A file that only records a failure, such as Ray's error.txt, is still there after a retry. */
static bool is_earlier_failure(const struct run *run, const struct log_file *file, enum run_outcome so_far)
{
    return file->traits.role == ROLE_SIDECAR && file->facts.outcome == OUTCOME_FAILED &&
           (so_far == OUTCOME_DONE || run->last_time > file->modified);
}

static void sum_up_files(struct run *run)
{
    enum run_outcome outcomes[SOURCE_COUNT] = {OUTCOME_UNKNOWN};
    double modified = 0;
    run->damaged = run->has_faults = false;
    run->facts = (struct log_facts){0};
    VEC_EACH (i, &run->files) {
        const struct log_file *const file = run->files.at[i];
        const bool has_faults = log_file_has_faults(file);
        run->has_faults = run->has_faults || has_faults;
        run->damaged = run->damaged || (has_faults && log_file_is_log(file));
        modified = log_file_is_log(file) ? fmax(modified, file->modified) : modified;
        enum run_outcome *const outcome = &outcomes[file->facts.source];
        if (file->is_copy || is_earlier_failure(run, file, *outcome))
            continue;
        log_facts_update(&run->facts, &file->facts);
        *outcome = file->facts.outcome ? file->facts.outcome : *outcome;
    }
    run->facts.outcome = OUTCOME_UNKNOWN;
    for (size_t i = 0; i < SOURCE_COUNT; i++)
        run->facts.outcome = MAX(run->facts.outcome, outcomes[i]);
    run->facts.unit = run->densest ? run->densest->strands->file->facts.unit : UNIT_UNKNOWN;
    /* Take the earlier time: copying a log renews its mtime, and a wrong clock can put its events in the future. */
    const double last_time = fmax(run->last_time, run->facts.ended_at);
    run->updated = fmax(run->written_at, last_time > 0 ? fmin(modified, last_time) : modified);
}

void run_settle(struct model *m, struct run *run)
{
    if (run->relink)
        run_link_series(m, run);
    const bool was_nonfinite = run->nonfinite;
    sum_up_series(run);
    m->nan_runs_seen += run->nonfinite && !was_nonfinite;
    run->logging_interval = logging_interval(run);
    sum_up_files(run);
    run->plan = run->relink ? plan_in(run_series_of(run, KIND_HPARAMS)) : run->plan;
    run->unsettled = run->relink = false;
}

void run_free(struct run *run)
{
    VEC_EACH (i, &run->series)
        series_free(run->series.at[i]);
    run_free_duplicates(run);
    computed_set_free(run->computed);
    VEC_FREE(&run->series);
    VEC_FREE(&run->files);
    map_free(&run->series_by_key);
    free(run);
}
