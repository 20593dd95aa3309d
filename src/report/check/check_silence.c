#include "analysis/silence.h"
#include "base/clock.h"
#include "base/human.h"
#include "query/runs/run_state.h"
#include "report/check/check.h"
#include "report/elsewhere.h"

#include <math.h>

static void judge(struct check *c, const struct run *run, double last_sign)
{
    const struct request *const request = c->report->request;
    /* A job may have waited in a queue for hours since it last wrote. */
    const struct silence silence = {request->follow ? fmax(last_sign, c->started) : last_sign, request->stale_after};
    const double now = clock_wall();
    c->due = fmin(c->due, silence_deadline(silence));
    if (!silence_is_too_long(silence, now) || c->pass == PASS_BASELINE)
        return;
    if (run)
        check_write(c, (struct check_row){run->name, "stalled", .step = check_last_step(run)}, "silent for %s",
                    human_duration(now - silence.since).text);
    else
        check_write(c, (struct check_row){name_of("."), .problem = "stalled"}, "no run has started");
}

void check_silence(struct check *c)
{
    const struct model *const m = &c->report->model;
    const struct request *const request = c->report->request;
    struct related_activity activity = related_activity_find(m);
    const struct run *newest = NULL;
    VEC_EACH (i, &m->runs)
        newest = check_watches(c, m->runs.at[i]) ? run_written_later(newest, m->runs.at[i]) : newest;
    /* The silence of a lost host says nothing about its runs. */
    bool has_judged = report_has_lost_host(c->report);
    VEC_EACH (i, &m->runs) {
        const struct run *const run = m->runs.at[i];
        if (!check_watches(c, run) || run->relations.is_hparams_run || run->relations.is_container ||
            run->host->link.is_lost || run_has_ended(run) || (request->only_new && run_updated(run) < c->started))
            continue;
        const double last_sign = related_activity_of(&activity, run);
        /* A run that was already silent at the start counts as stalled only when the newest watched run does. */
        const bool was_silent =
            request->follow && (silence_is_too_long((struct silence){last_sign, request->stale_after}, c->started) ||
                                (last_sign < c->started && !run_is_live(run, c->started)));
        judge(c, run, was_silent && newest ? run_updated(newest) : last_sign);
        has_judged = true;
    }
    const bool awaits_run = !newest || (request->only_new && run_updated(newest) < c->started && run_has_ended(newest));
    if (!has_judged && request->follow && (awaits_run || !run_has_ended(newest)))
        judge(c, awaits_run ? NULL : newest, awaits_run ? c->started : run_updated(newest));
    related_activity_free(&activity);
}
