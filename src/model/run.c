#include "model/run.h"

#include "base/path.h"
#include "model/computed_series.h"
#include "model/continuation.h"
#include "model/metric_index.h"
#include "model/nan_verdict.h"
#include "model/plan.h"
#include "model/run_series.h"

#include <math.h>

/* Whether the series' steps are not training steps. System metrics and the console's text have none. rsl_rl logs some
 * tags a second time as TAG/time, with seconds as the step. A console may count in other units than the job's logger.
 */
static bool is_aside(const struct series *s)
{
    const struct bytes tag = name_bytes(s->tag);
    const struct name *const twin =
        bytes_ends(tag, "/time") ? name_find(bytes_at(tag.data, tag.len - strlen("/time"))) : NULL;
    return s->kind == KIND_CONSOLE || (series_last_block(s)->last_step == 0 && bytes_starts(tag, SYSTEM_TAG_PREFIX)) ||
           (s->run->has_logger && s->strands->file->facts.source == SOURCE_CONSOLE && !s->run->console_counts_alike) ||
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
    run->has_logger = false;
    VEC_EACH (i, &run->files)
        run->has_logger |= run->files.at[i]->has_scalars && run->files.at[i]->facts.source != SOURCE_CONSOLE;
    VEC_EACH (i, &run->series)
        series_settle(run->series.at[i]);
    VEC_EACH (i, &run->duplicates)
        series_settle(run->duplicates.at[i]);
    run->console_counts_alike = (run->duplicates.len || run->relink) && run_continue_series(run);
    VEC_EACH (i, &run->series) {
        const struct series *const s = run->series.at[i];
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
            !(run->has_logger && s->strands->file->facts.source == SOURCE_CONSOLE) &&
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

/* Takes the earlier time: copying a log renews its mtime, and a wrong clock can put its events in the future. A
 * console's stamps name no time zone, and its last lines may have none, so they count only if they are days old. */
static double last_activity(const struct log_file *file)
{
    enum { DAY = 24 * 3600 };
    const bool is_near = file->facts.source == SOURCE_CONSOLE && file->modified - file->last_time < DAY;
    return file->last_time > 0 && !is_near ? fmin(file->modified, file->last_time) : file->modified;
}

/* A file that only records a failure, such as Ray's error.txt, is still there after a retry. So is an error in a
 * console, when the job's other logs have gone on for some time since. */
static bool is_earlier_failure(const struct run *run, const struct log_file *file, enum run_outcome so_far,
                               double latest)
{
    enum { LAST_WORDS_SECONDS = 60 };
    if (file->facts.outcome != OUTCOME_FAILED)
        return false;
    if (file->facts.source == SOURCE_CONSOLE)
        return latest > file->modified + LAST_WORDS_SECONDS;
    return file->traits.role == ROLE_SIDECAR && (so_far == OUTCOME_DONE || run->last_time > file->modified);
}

/* A script that evaluates the model afterwards may print to eval.log in the same directory. */
static bool is_of_evaluation(const struct run *run, const struct log_file *file)
{
    return file->facts.source == SOURCE_CONSOLE && run->densest && run->densest->strands->file != file &&
           !file->set->membership.position && phase_in_name(path_leaf(name_bytes(file->path))) >= PHASE_VALIDATION;
}

/* Slurm's reason in NAME.err says more than the launcher's error in NAME.out, but a cancellation may only follow one.
 */
static int cause_rank(enum failure_cause cause)
{
    return cause == CAUSE_UNKNOWN ? 0 : cause == CAUSE_CANCELLED ? 1 : cause == CAUSE_ERROR ? 2 : 3;
}

static void sum_up_facts(struct run *run, double latest)
{
    struct log_facts ends[SOURCE_COUNT] = {{SOURCE_NONE}};
    int64_t printed_plan = 0;
    run->has_borrowed_title = false;
    run->facts = (struct log_facts){0};
    VEC_EACH (i, &run->files) {
        const struct log_file *const file = run->files.at[i];
        struct log_facts facts = file->facts;
        struct log_facts *const end = &ends[facts.source];
        if (file->is_copy)
            continue;
        const bool is_console = facts.source == SOURCE_CONSOLE;
        const struct membership *const member = &file->set->membership;
        if (member->is_earlier_try || (is_console && (run->has_logger || !file->has_scalars)))
            facts.planned_steps = 0;
        if (member->is_earlier_try || is_of_evaluation(run, file) ||
            is_earlier_failure(run, file, end->outcome, latest))
            facts.outcome = OUTCOME_UNKNOWN;
        /* W&B gives its id to a run that has no name. */
        if (member->position && facts.title &&
            (run->facts.title || bytes_ends(name_bytes(file->set->name), facts.title->text)))
            facts.title = NULL;
        run->has_borrowed_title = facts.title ? member->position > 0 : run->has_borrowed_title;
        if (is_console && run->console_counts_alike && file->has_scalars && !member->is_earlier_try &&
            file->facts.planned_steps)
            printed_plan = file->facts.planned_steps;
        log_facts_update(&run->facts, &facts);
        /* A source's files are tries, of which the last counts. A console's are streams of one try. */
        if (facts.outcome && !(is_console && cause_rank(end->cause) > cause_rank(facts.cause)))
            *end = facts;
    }
    run->facts.planned_steps = run->facts.planned_steps ? run->facts.planned_steps : printed_plan;
    const struct log_facts *worst = &ends[0];
    for (const struct log_facts *end = ends; end < ends + SOURCE_COUNT; end++)
        if (end->outcome != worst->outcome ? end->outcome > worst->outcome : end->cause != CAUSE_UNKNOWN)
            worst = end;
    run->facts.outcome = worst->outcome;
    run->facts.cause = worst->cause;
    run->facts.detail = worst->detail;
    run->facts.unit = run->densest ? run->densest->strands->file->facts.unit : UNIT_UNKNOWN;
}

static void sum_up_files(struct run *run)
{
    double modified = 0;
    double latest = 0;
    double printed = 0;
    run->damaged = run->has_faults = false;
    VEC_EACH (i, &run->files) {
        const struct log_file *const file = run->files.at[i];
        const bool has_faults = log_file_has_faults(file);
        run->has_faults = run->has_faults || has_faults;
        run->damaged = run->damaged || (has_faults && log_file_is_log(file));
        modified = log_file_is_log(file) ? fmax(modified, file->modified) : modified;
        latest = file->has_scalars ? fmax(latest, last_activity(file)) : latest;
        printed = file->facts.source == SOURCE_CONSOLE ? fmax(printed, last_activity(file)) : printed;
    }
    sum_up_facts(run, latest);
    const double last_time = fmax(fmax(run->last_time, run->facts.ended_at), printed);
    run->updated = fmax(run->written_at, last_time > 0 ? fmin(modified, last_time) : modified);
}

void run_settle(struct model *m, struct run *run)
{
    run->relink = run->relink || (run->sources.len > 1 && !run_files_are_in_order(run));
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
    VEC_FREE(&run->sources);
    metric_index_free(run->metrics);
    map_free(&run->series_by_key);
    free(run);
}
