#include "query/runs/progress.h"

#include "model/run_relations.h"
#include "query/runs/run_state.h"

#include <math.h>

/* Reinforcement learners finish their last rollout. A run that goes further was not following that plan. */
#define MOST_OVERSHOOT 1.05

/* Over the latest few hundred points of one file, so that the pause before a restart does not count. */
double run_steps_per_second(const struct run *run)
{
    enum { ENOUGH_POINTS = 100 };
    if (!run->densest)
        return NAN;
    const struct chain *const all = &run->densest->all;
    const size_t links = series_timed_links(run->densest);
    const struct block *const last = all->at[links - 1].block;
    const struct block *const before = links > 1 ? all->at[links - 2].block : NULL;
    const struct block *const first =
        last->count < ENOUGH_POINTS && before && before->file == last->file ? before : last;
    const double rate = ((double)last->last_step - (double)first->first_step) / (last->last_time - first->first_time);
    return rate > 0 && isfinite(rate) ? rate : (double)NAN;
}

const struct series *run_epochs(const struct run *run)
{
    static const char *const tags[] = {"epoch", "train/epoch", "trainer/epoch"};
    const struct series *s = NULL;
    for (size_t i = 0; !s && i < COUNT_OF(tags); i++)
        s = run_series(run, name_of(tags[i]), KIND_SCALAR);
    return s;
}

/* A run's plan, and how much of it is done. */
struct position {
    double planned, done; /* in steps; `planned` is 0 if there is no plan */
    bool is_at_end;
};

static struct position by_steps(const struct run *run, double planned)
{
    const double done = run->has_steps ? (double)MAX(run->last_step, 0) : 0;
    /* Steps may count from 0. */
    return (struct position){planned, done, run->has_steps && planned > 0 && done >= planned - 1};
}

/* For a series of whole epochs. The distance between the starts of epochs is slightly off if not every step is logged,
 * so it is exact only if the last step of the second-to-last epoch confirms it. */
static double steps_per_epoch(const struct series *epoch, bool *is_exact)
{
    const struct series_stats *const stats = &epoch->stats;
    const double passed = stats->max - stats->min;
    const double pace =
        ((double)series_point(epoch, stats->max_at).step - (double)series_point(epoch, stats->min_at).step) / passed;
    const double end =
        stats->max_at && stats->min <= 1 ? (double)series_point(epoch, stats->max_at - 1).step : (double)NAN;
    const bool agrees = pace * passed == end || pace * passed == end + 1;
    const double whole = fmod(end + 1, passed) == 0 ? end + 1 : fmod(end, passed) == 0 ? end : 0;
    *is_exact = agrees || (whole > 0 && fabs(whole / passed - pace) < pace / 2);
    return *is_exact && !agrees ? whole / passed : pace;
}

/* Whether there is a point for each step from 0 or 1, and no more of them than there are to be epochs. */
static bool has_point_for_each_epoch(const struct series *s, double epochs)
{
    const int64_t first = series_current(s)->at[0].block->first_step;
    const uint64_t count = chain_count(series_current(s));
    return (first == 0 || first == 1) && series_last_block(s)->last_step == first + (int64_t)count - 1 &&
           (double)count <= epochs;
}

/* For a run whose steps are epochs. */
static struct position by_count(const struct series *s, double epochs)
{
    const double done = (double)series_last_block(s)->last_step + (series_current(s)->at[0].block->first_step != 1);
    return (struct position){epochs, done, done >= epochs};
}

static struct position by_epochs(const struct run *run, double epochs)
{
    const struct series *const epoch = run_epochs(run);
    if (!epoch || epoch->stats.max_at == NO_POINT)
        return run->densest && has_point_for_each_epoch(run->densest, epochs) ? by_count(run->densest, epochs)
                                                                              : by_steps(run, 0);
    const struct series_stats *const stats = &epoch->stats;
    /* A fraction, as HuggingFace logs, counts from step 0. A whole number may count from 0 or from 1. */
    const bool is_fraction = stats->max != floor(stats->max) || stats->min != floor(stats->min);
    bool is_exact = is_fraction;
    const double pace =
        is_fraction ? (double)series_point(epoch, stats->max_at).step / stats->max : steps_per_epoch(epoch, &is_exact);
    if (pace == 1 && has_point_for_each_epoch(epoch, epochs))
        return by_count(epoch, epochs);
    struct position at = by_steps(run, pace > 0 && pace * epochs < LARGEST_PLAN ? round(pace * epochs) : 0);
    at.is_at_end = at.is_at_end && is_exact && (is_fraction || stats->max + (stats->min == 0) >= epochs);
    return at;
}

static struct position position_of(const struct run *run)
{
    const struct plan plan = run->facts.unit == UNIT_OTHER ? (struct plan){0} : run_plan(run);
    if (run->facts.unit == UNIT_EPOCHS && run->densest)
        return by_count(run->densest, run->facts.planned_steps > 0 ? (double)run->facts.planned_steps : plan.epochs);
    if (run->facts.planned_steps > 0)
        return by_steps(run, (double)run->facts.planned_steps);
    return plan.steps > 0 || plan.epochs <= 0 ? by_steps(run, round(plan.steps)) : by_epochs(run, plan.epochs);
}

static bool follows_plan(struct position at)
{
    return at.planned > 0 && at.done <= MOST_OVERSHOOT * at.planned + 1;
}

bool run_has_reached_plan(const struct run *run)
{
    const struct position at = position_of(run);
    return at.is_at_end && follows_plan(at);
}

struct progress run_progress(const struct run *run, int64_t given_steps, double now)
{
    const struct position at = given_steps ? by_steps(run, (double)given_steps) : position_of(run);
    const int64_t planned = llround(fmin(at.planned, LARGEST_PLAN));
    if (!follows_plan(at))
        return (struct progress){planned, NAN, NAN};
    return (struct progress){planned, fmin(at.done / at.planned, 1),
                             run_is_live(run, now) ? fmax(at.planned - at.done, 0) / run_steps_per_second(run)
                                                   : (double)NAN};
}

double run_seconds_allowed(const struct run *run, double now)
{
    const struct batch_job *const job = run->job.batch;
    return job->phase == BATCH_RUNNING && job->time_limit > 0
               ? fmax(job->started_at + job->time_limit - run_clock(run, now), 0)
               : (double)NAN;
}
