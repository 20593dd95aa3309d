#include "query/runs/run_parts.h"

#include "model/run_relations.h"
#include "query/runs/run_state.h"

enum { LONG_STEPS = 10 * BRIEF_STEPS, BRIEF_SECONDS = 600 };

/* The steps of some runs are epochs, and those take a while. */
static bool is_brief(const struct run *run)
{
    return (!run->has_steps || run->last_step < BRIEF_STEPS) && run->facts.unit != UNIT_EPOCHS && !run_is_folded(run) &&
           !(run->last_time - run->first_time > BRIEF_SECONDS) &&
           (run->densest || run->facts.outcome == OUTCOME_FAILED);
}

/* A brief run that failed is news until a long one has been written to since. `long_at` is NaN if none is long. */
static enum run_part part_of(const struct run *run, double long_at, double now)
{
    const bool is_broken = run->nonfinite || run->facts.outcome == OUTCOME_FAILED;
    if (!is_broken && (run_is_live(run, now) || (run->job.liveness == LIVENESS_ALIVE && !run_has_ended(run))))
        return RUNS_RUNNING;
    if (!isnan(long_at) && is_brief(run) && (!is_broken || run_updated(run) < long_at))
        return RUNS_BRIEF;
    return is_broken ? RUNS_BROKEN : RUNS_OTHER;
}

bool run_parts_divide(struct run_parts *p, const struct run *const *runs, size_t count, double now)
{
    uint8_t *const parts = xcalloc(count, 1);
    size_t next[RUN_PARTS + 1] = {0};
    double long_at = NAN;
    size_t brief = 0;
    for (size_t i = 0; i < count; i++)
        long_at =
            runs[i]->has_steps && runs[i]->last_step >= LONG_STEPS ? fmax(long_at, run_updated(runs[i])) : long_at;
    for (size_t i = 0; i < count; i++) {
        parts[i] = (uint8_t)part_of(runs[i], long_at, now);
        brief += parts[i] == RUNS_BRIEF;
    }
    for (size_t i = 0; i < count; i++) {
        /* A fold of one would save nothing. */
        parts[i] = brief == 1 && parts[i] == RUNS_BRIEF ? (uint8_t)part_of(runs[i], NAN, now) : parts[i];
        next[parts[i] + 1]++;
    }
    for (size_t part = 1; part <= RUN_PARTS; part++)
        next[part] += next[part - 1];
    bool has_changed = memcmp(next, p->starts, sizeof next) != 0;
    memcpy(p->starts, next, sizeof next);
    VEC_RESERVE(&p->runs, count);
    p->runs.len = count;
    for (size_t i = 0; i < count; i++) {
        has_changed = has_changed || p->runs.at[next[parts[i]]] != runs[i];
        p->runs.at[next[parts[i]]++] = runs[i];
    }
    free(parts);
    return has_changed;
}
