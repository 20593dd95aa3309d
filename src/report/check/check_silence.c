#include "base/clock.h"
#include "base/human.h"
#include "query/runs/run_state.h"
#include "report/check/check.h"

#include <math.h>

static const struct run *later(const struct run *a, const struct run *b)
{
    return !a || (b && b->updated > a->updated) ? b : a;
}

/* The parts of one training take turns, so a write by the run's counterpart, or above or under it, is a sign of life.
 * `newest_under` maps a run to the latest written of those under it. */
static double last_sign_of_life(const struct run *run, const struct map *newest_under)
{
    const struct run *newest = later(later(run, run->relations.training), run->relations.validation);
    for (const struct run *above = run->relations.above; above; above = above->relations.above)
        newest = later(newest, above);
    return later(newest, map_get(newest_under, map_key(run)))->updated;
}

static void judge(struct check *c, const struct run *run, double last_sign)
{
    const struct request *const request = c->report->request;
    /* A job may have waited in a queue for hours since it last wrote. */
    const double since = request->follow ? fmax(last_sign, c->started) : last_sign;
    const double silence = clock_wall() - since;
    c->due = fmin(c->due, since + request->stale_after);
    if (silence < request->stale_after || c->pass == PASS_BASELINE)
        return;
    if (run)
        check_write(c, (struct finding){run->name, "stalled", .step = check_last_step(run)}, "silent for %s",
                    human_duration(silence).text);
    else
        check_write(c, (struct finding){name_of("."), .problem = "stalled"}, "no run has started");
}

void check_silence(struct check *c)
{
    const struct model *const m = &c->report->model;
    const struct request *const request = c->report->request;
    struct map newest_under = {0};
    VEC_EACH (i, &m->runs)
        for (const struct run *above = m->runs.at[i]->relations.above; above; above = above->relations.above)
            map_put_const(&newest_under, map_key(above), later(map_get(&newest_under, map_key(above)), m->runs.at[i]));

    const struct run *newest = NULL;
    VEC_EACH (i, &m->runs)
        newest = check_watches(c, m->runs.at[i]) ? later(newest, m->runs.at[i]) : newest;
    bool has_judged = false;
    VEC_EACH (i, &m->runs) {
        const struct run *const run = m->runs.at[i];
        /* One process may finish a run and start another, so it has stalled only when all of them have. */
        if (!check_watches(c, run) || request->pid || run->relations.is_hparams_run || run->relations.is_container ||
            run_has_ended(run) || (request->only_new && run->updated < c->started))
            continue;
        const double last_sign = last_sign_of_life(run, &newest_under);
        /* An old run beside those that are being watched has stalled only when they have. */
        const bool was_silent = request->follow && (c->started - last_sign >= request->stale_after ||
                                                    (last_sign < c->started && !run_is_live(run, c->started)));
        judge(c, run, was_silent && newest ? newest->updated : last_sign);
        has_judged = true;
    }
    const bool awaits_run =
        !newest || ((request->only_new || request->pid) && newest->updated < c->started && run_has_ended(newest));
    if (!has_judged && request->follow && (awaits_run || !run_has_ended(newest)))
        judge(c, awaits_run ? NULL : newest, awaits_run ? c->started : newest->updated);
    map_free(&newest_under);
}
