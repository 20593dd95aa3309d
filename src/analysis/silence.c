#include "analysis/silence.h"

#include "model/log_pace.h"

#include <math.h>

/* Writers may buffer events for two minutes. After a few writes have been observed, their pauses are known. */
enum { FLUSH_SECONDS = 150, LEAST_PATIENCE_SECONDS = 30, WRITES_TO_KNOW_PAUSES = 4, GAPS_OF_PATIENCE = 3 };

/* A busy process may be in its first evaluation, or spinning while it waits for a rank that has died. */
enum { BUSY_PATIENCE_SECONDS = 600, PAUSES_UNTIL_HUNG = 4, POINTS_TO_KNOW_PAUSES = 10, PAUSES_IN_LIFE = 40 };
/* A process that has logged to another run for this long is done with the one before. */
enum { LEAST_LEFT_SECONDS = 10 };

static struct silence own_silence(const struct run *run)
{
    return (struct silence){run->updated, run->writes_seen >= WRITES_TO_KNOW_PAUSES
                                              ? fmax(LEAST_PATIENCE_SECONDS, GAPS_OF_PATIENCE * run->write_gap)
                                              : FLUSH_SECONDS + GAPS_OF_PATIENCE * run->logging_interval};
}

/* The seconds without progress after which the log shows that its job hangs; infinite if it never would. */
static double patience_of(const struct log_file *file, const struct run_job *job)
{
    const bool is_current = file->writer.process.has_written || file->modified >= job->started_at;
    const uint64_t points = is_current && file->has_scalars ? log_file_steps(file).count : 0;
    if (!points)
        return INFINITY;
    const bool is_asleep = job->writer->usage.is_asleep;
    const bool has_times = file->pace.measured_until > 0;
    const double opened_at = file->writer.process.opened_at;
    const double life = file->modified - (opened_at > 0 ? opened_at : job->started_at);
    double pause = file->pace.longest_pause;
    if (!has_times || points < POINTS_TO_KNOW_PAUSES)
        pause = fmax(pause, life / (double)points);
    if (!has_times && !is_asleep)
        pause = fmax(pause, life / PAUSES_IN_LIFE);
    return fmax(is_asleep ? LEAST_PATIENCE_SECONDS : BUSY_PATIENCE_SECONDS, PAUSES_UNTIL_HUNG * pause) +
           2 * log_write_delay(file);
}

static enum activity activity_while_alive(const struct run *run, double now)
{
    const struct run_job *const job = &run->job;
    double patience = INFINITY;
    double modified = 0;
    VEC_EACH (i, &run->files) {
        patience = fmin(patience, patience_of(run->files.at[i], job));
        modified = fmax(modified, run->files.at[i]->modified);
    }
    if (isinf(patience)) {
        const double last_sign = fmax(fmax(job->progressed_at, job->started_at), job->writer->usage.wrote_at);
        return now - last_sign < BUSY_PATIENCE_SECONDS ? ACTIVITY_EXPECTED : ACTIVITY_SILENT;
    }
    if (now - job->progressed_at < patience)
        return ACTIVITY_EXPECTED;
    const double logged_at = job->writer->usage.logged_at;
    const bool logs_elsewhere = logged_at > modified + LEAST_PATIENCE_SECONDS;
    return logs_elsewhere ? ACTIVITY_SILENT : ACTIVITY_HUNG;
}

enum activity run_activity(const struct run *run, double now)
{
    const struct log_writer *const writer = run->job.writer;
    const bool is_elsewhere =
        writer->process.has_moved_on || (writer->process.is_interactive && writer->usage.is_asleep);
    if (run->job.liveness == LIVENESS_ENDED)
        return ACTIVITY_STOPPED;
    if (run->host->link.is_lost)
        return ACTIVITY_UNKNOWN;
    now = run_clock(run, now);
    if (run->job.liveness == LIVENESS_ALIVE && !is_elsewhere) {
        const enum activity activity = activity_while_alive(run, now);
        return activity == ACTIVITY_HUNG && writer->process.is_interactive ? ACTIVITY_SILENT : activity;
    }
    const bool is_queued = run->job.batch->phase == BATCH_QUEUED;
    const bool has_been_left =
        writer->process.has_moved_on &&
        writer->usage.logged_at > run->updated + fmax(LEAST_LEFT_SECONDS, GAPS_OF_PATIENCE * run->logging_interval);
    return is_queued || has_been_left || silence_is_too_long(own_silence(run), now) ? ACTIVITY_SILENT
                                                                                    : ACTIVITY_EXPECTED;
}

struct related_activity related_activity_find(const struct model *m)
{
    struct related_activity all = {0};
    VEC_EACH (i, &m->runs)
        for (const struct run *above = m->runs.at[i]->relations.above; above; above = above->relations.above)
            map_put_const(&all.newest_under, map_key(above),
                          run_written_later(map_get(&all.newest_under, map_key(above)), m->runs.at[i]));
    return all;
}

double related_activity_of(const struct related_activity *all, const struct run *run)
{
    const struct run *newest =
        run_written_later(run_written_later(run, run->relations.training), run->relations.validation);
    for (const struct run *above = run->relations.above; above; above = above->relations.above)
        newest = run_written_later(newest, above);
    return run_updated(run_written_later(newest, map_get(&all->newest_under, map_key(run))));
}

void related_activity_free(struct related_activity *all)
{
    map_free(&all->newest_under);
}
