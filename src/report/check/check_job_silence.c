/* With --pid a stall stops the job, so it needs evidence: no sign of progress anywhere, and a log that would show it.
 */
#include "base/clock.h"
#include "base/human.h"
#include "model/log_pace.h"
#include "query/runs/run_state.h"
#include "report/check/check.h"

#include <math.h>

struct evidence {
    double last_sign;
    const struct run *newest;
    bool has_own_logs; /* some log has been written to since the job started */
};

static struct evidence gather(struct check *c)
{
    const struct model *const m = &c->report->model;
    /* A job may have waited in a queue for hours since it last wrote. */
    struct evidence e = {c->started};
    VEC_EACH (i, &m->runs) {
        const struct run *const run = m->runs.at[i];
        if (!check_watches(c, run))
            continue;
        e.newest = !e.newest || run->updated > e.newest->updated ? run : e.newest;
        e.last_sign =
            fmax(e.last_sign,
                 run->job.writer->process.pid_relation == RELATION_GUARDED ? run->job.writer->usage.wrote_at : 0);
        VEC_EACH (j, &run->files) {
            const struct log_file *const file = run->files.at[j];
            e.last_sign = fmax(e.last_sign, log_last_progress(file));
            e.has_own_logs = e.has_own_logs || (log_file_is_log(file) && file->modified >= c->job_started);
        }
    }
    VEC_EACH (i, &m->assets)
        e.last_sign = fmax(e.last_sign, m->assets.at[i].modified);
    e.last_sign = fmin(e.last_sign, clock_wall());
    return e;
}

/* A job that is done may go on to save or to test its model. One that has failed, and stays, is hanging. */
static bool is_excused(const struct evidence *e, const struct run *run)
{
    return run_has_ended(run) && (run->facts.outcome != OUTCOME_FAILED || !e->has_own_logs);
}

/* Until the job has written a log, one that an earlier try wrote just before stands in for it. */
static bool would_show_progress(const struct check *c, const struct evidence *e, const struct log_file *file)
{
    const double since = c->job_started - (e->has_own_logs ? 0 : c->report->request->stale_after);
    return file->modified >= since && file->has_scalars && !file->error && !log_lags_by_blocks(file) &&
           log_file_steps(file).count;
}

/* The least time that progress would take to show in a log; infinite if none would show it. */
static double least_delay(struct check *c, const struct evidence *e)
{
    double delay = INFINITY;
    VEC_EACH (i, &c->report->model.runs) {
        const struct run *const run = c->report->model.runs.at[i];
        for (size_t j = 0; j < run->files.len && check_watches(c, run); j++)
            if (would_show_progress(c, e, run->files.at[j]) && !is_excused(e, run))
                delay = fmin(delay, log_write_delay(run->files.at[j]));
    }
    return delay;
}

void check_job_silence(struct check *c)
{
    const struct evidence e = gather(c);
    const double now = clock_wall();
    const double stale_at = e.last_sign + c->report->request->stale_after;
    if (now < stale_at || c->pass == PASS_BASELINE) {
        c->due = fmin(c->due, stale_at);
        return;
    }
    if (e.has_own_logs && is_excused(&e, e.newest))
        return;
    const double delay = least_delay(c, &e);
    if (e.newest && now >= stale_at + delay) {
        check_write(c, (struct check_row){e.newest->name, "stalled", .step = check_last_step(e.newest)},
                    "silent for %s", human_duration(now - e.last_sign).text);
    } else if (isinf(delay)) {
        report_warn_once(c->report,
                         "cannot tell whether the job has stalled, since no log would show its progress yet; waiting");
    }
    c->due = fmin(c->due, stale_at + delay);
}
