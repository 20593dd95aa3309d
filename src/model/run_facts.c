#include "model/run_facts.h"

#include "base/path.h"
#include "model/log_pace.h"
#include "model/run_process.h"

#include <math.h>

/* A file that only records a failure, such as Ray's error.txt, is still there after a retry. So is an error in a
 * console, when the job's other logs have gone on for some time since. */
static bool is_earlier_failure(const struct run *run, const struct log_file *file, enum run_outcome so_far,
                               double latest)
{
    enum { LAST_WORDS_SECONDS = 60, EXITING_SECONDS = 5 };
    const struct run_job *const job = &run->job;
    const bool has_gone_on = job->liveness == LIVENESS_ALIVE && job->progressed_at > file->modified + EXITING_SECONDS;
    if (file->facts.source == SOURCE_CONSOLE)
        return has_gone_on || latest > file->modified + LAST_WORDS_SECONDS;
    return file->traits.role == ROLE_SIDECAR && (so_far == OUTCOME_DONE || run->last_time > file->modified);
}

/* A script that evaluates the model afterwards may print to eval.log in the same directory. */
static bool is_of_evaluation(const struct run *run, const struct log_file *file)
{
    return file->facts.source == SOURCE_CONSOLE && run->densest && run->densest->strands->file != file &&
           !file->set->membership.position && phase_in_name(log_file_leaf(file)) >= PHASE_VALIDATION;
}

/* Slurm's reason in NAME.err says more than the launcher's error in NAME.out, but a cancellation may only follow one.
 */
static int cause_rank(enum failure_cause cause)
{
    return cause == CAUSE_UNKNOWN ? 0 : cause == CAUSE_CANCELLED ? 1 : cause == CAUSE_ERROR ? 2 : 3;
}

/* A bar shows each loss a step or so late, so its curve may not match the logger's. It still counts the job's steps if
 * both have ended together. */
static bool has_filled_bar_of_job(const struct run *run, const struct log_file *file)
{
    const int64_t planned = file->facts.planned_steps;
    return planned > 0 && file->has_scalars && !run->facts.planned_steps && run->job.liveness != LIVENESS_ALIVE &&
           run->last_step <= planned && run->last_step >= planned - 1 - planned / 10 &&
           log_file_steps(file).last == planned;
}

/* Without what does not speak for the whole job. `so_far` is the outcome in the earlier files of its kind. */
static struct log_facts facts_that_count(const struct run *run, const struct log_file *file, enum run_outcome so_far,
                                         double latest)
{
    const struct membership *const member = &file->set->membership;
    struct log_facts facts = file->facts;
    if (facts.may_have_survived && run->job.liveness)
        facts.outcome = run->job.liveness == LIVENESS_ENDED ? OUTCOME_FAILED : OUTCOME_UNKNOWN;
    const bool has_other_steps =
        facts.source == SOURCE_CONSOLE &&
        (!file->has_scalars || (run->has_logger && (!run->console_counts_alike || run->facts.planned_steps)));
    if (has_other_steps && !facts.outcome && has_filled_bar_of_job(run, file))
        facts.outcome = OUTCOME_DONE;
    if (member->is_earlier_try || has_other_steps)
        facts.planned_steps = 0;
    if (member->is_earlier_try || is_of_evaluation(run, file) ||
        (facts.outcome == OUTCOME_FAILED && is_earlier_failure(run, file, so_far, latest)))
        facts.outcome = OUTCOME_UNKNOWN;
    if (facts.outcome != OUTCOME_FAILED) {
        facts.cause = CAUSE_UNKNOWN;
        facts.detail = NULL;
    }
    /* W&B gives its id to a run that has no name. */
    if (member->position && facts.title &&
        (run->facts.title || bytes_ends(name_bytes(file->set->name), facts.title->text)))
        facts.title = NULL;
    return facts;
}

/* HuggingFace's Trainer logs this only when training has ended, early or not. */
static bool has_final_summary(const struct run *run)
{
    const struct name *const tag = name_find(bytes_of("train/total_flos"));
    const struct series *const s = tag ? run_series(run, tag, KIND_SCALAR) : NULL;
    return s && s->count && series_last_block(s)->last_step >= run->last_step;
}

static void sum_up_facts(struct run *run, double latest)
{
    struct log_facts ends[SOURCE_COUNT] = {{SOURCE_NONE}};
    run->has_borrowed_title = false;
    run->facts = (struct log_facts){0};
    VEC_EACH (i, &run->files) {
        const struct log_file *const file = run->files.at[i];
        struct log_facts *const end = &ends[file->facts.source];
        if (file->is_copy)
            continue;
        const struct log_facts facts = facts_that_count(run, file, end->outcome, latest);
        run->has_borrowed_title = facts.title ? file->set->membership.position > 0 : run->has_borrowed_title;
        log_facts_update(&run->facts, &facts);
        /* A source's files are tries, of which the last counts. A console's are streams of one try. */
        if (facts.outcome && !(facts.source == SOURCE_CONSOLE && cause_rank(end->cause) > cause_rank(facts.cause)))
            *end = facts;
    }
    const struct log_facts *worst = &ends[0];
    for (const struct log_facts *end = ends; end < ends + SOURCE_COUNT; end++)
        if (end->outcome != worst->outcome ? end->outcome > worst->outcome : end->cause != CAUSE_UNKNOWN)
            worst = end;
    run->facts.outcome = worst->outcome < OUTCOME_DONE && has_final_summary(run) ? OUTCOME_DONE : worst->outcome;
    run->facts.cause = worst->cause;
    run->facts.detail = worst->detail;
    run->facts.unit = run->densest ? run->densest->strands->file->facts.unit : UNIT_UNKNOWN;
}

void run_sum_up_files(struct run *run)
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
        run->host = !i || (log_file_is_log(file) && file->modified > modified) ? file->host : run->host;
        modified = log_file_is_log(file) ? fmax(modified, file->modified) : modified;
        latest = file->has_scalars ? fmax(latest, log_last_activity(file)) : latest;
        printed = file->facts.source == SOURCE_CONSOLE ? fmax(printed, log_last_activity(file)) : printed;
    }
    run_find_process(run);
    sum_up_facts(run, latest);
    const double last_time = fmax(fmax(run->last_time, run->facts.ended_at), printed);
    run->updated = fmax(run->written_at, last_time > 0 ? fmin(modified, last_time) : modified);
    run_take_batch_outcome(run);
}
