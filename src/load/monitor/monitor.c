#include "load/monitor/monitor.h"

#include "base/clock.h"
#include "load/monitor/batch_watch.h"
#include "load/monitor/gpu_query.h"
#include "load/monitor/job_search.h"
#include "load/monitor/job_usage.h"

#include <math.h>

/* A round rests for REST_FACTOR times what it cost, within these bounds. */
enum { ROUND_SECONDS = 2, LONGEST_ROUND_SECONDS = 10, REST_FACTOR = 125 };
/* The use of a processor takes two samples. */
#define SECOND_SAMPLE_SECONDS 0.2
#define FIRST_GPU_SECONDS 2.0

struct round {
    struct background_task background_task;
    struct monitor *monitor;
    watched_logs logs;
    struct process_table table;
    struct gpu_query gpus;
    name_list other_outputs;
    double earliest;     /* the clock_steady time from which one may start that has been asked for */
    bool is_of_all_logs; /* it began once they were loaded */
};

struct seeking {
    struct background_task background_task;
    struct monitor *monitor;
    struct job_search search;
};

struct monitor {
    struct monitor_options options;
    struct monitor_context context;
    struct round round;
    struct batch_watch batch;
    struct seeking seeking;
    struct map by_number; /* of the round's logs */
    struct host_status host;
    uint64_t rounds;
    uint64_t files_looked_at; /* follow_context's files_added, as at the start of the last round of all the logs */
    bool is_loaded, wants_round, awaits_batch;
};

/* Looking at every process takes a while on a crowded machine, and can only join the logs of a job that is running. */
static bool is_worth_looking(const struct round *r)
{
    enum { RECENT_SECONDS = 3600 };
    const double since =
        r->monitor->options.depth > MONITOR_WRITERS ? -(double)INFINITY : clock_wall() - RECENT_SECONDS;
    VEC_EACH (i, &r->logs)
        if (file_stamp_modified(&r->logs.at[i]->log.stamp) > since)
            return true;
    return false;
}

static void run_round(struct background_task *e)
{
    struct round *const r = (struct round *)e;
    const struct monitor_options *const options = &r->monitor->options;
    /* On the screen, a report that comes late is simply shown later. */
    const bool awaits_gpus = r->is_of_all_logs && !r->monitor->context.follow->keep_following && r->table.updates < 2;
    if (options->depth >= MONITOR_USAGE)
        gpu_query_update(&r->gpus, awaits_gpus ? clock_steady() + FIRST_GPU_SECONDS : 0);
    if (!is_worth_looking(r))
        return;
    process_table_update(&r->table);
    struct holders h = holders_index(&r->table);
    writers_find(&h, &r->logs, options->guarded_pid, &r->other_outputs);
    holders_free(&h);
    job_usage_measure(&r->table, &r->logs, &r->gpus.report, options->depth >= MONITOR_USAGE);
}

static void send_host(const struct monitor *m)
{
    struct model_message message = {MESSAGE_HOST, .status = m->host};
    message.status.gpus = (gpu_readings){0};
    VEC_EACH (i, &m->host.gpus)
        VEC_PUSH(&message.status.gpus, m->host.gpus.at[i]);
    message_send(&m->context.follow->sink, message);
}

static void send_gpus(struct monitor *m)
{
    const struct gpu_query *const q = &m->round.gpus;
    if (!q->report.gpus.len && !m->host.gpus.len && q->is_silent == m->host.gpus_are_silent)
        return;
    m->host.gpus.len = 0;
    VEC_EACH (i, &q->report.gpus)
        VEC_PUSH(&m->host.gpus, q->report.gpus.at[i]);
    m->host.gpus_are_silent = q->is_silent;
    send_host(m);
}

static void send_writers(struct monitor *m)
{
    if (m->options.depth >= MONITOR_STATES)
        batch_watch_update(&m->batch, &m->round.logs, m->context.follow->pool);
    m->awaits_batch = m->batch.background_task.is_out;
    VEC_EACH (i, &m->round.logs) {
        struct watched_log *const w = m->round.logs.at[i];
        if (w->found.usage.sampled_at == w->sent.usage.sampled_at && log_writers_agree(&w->found, &w->sent))
            continue;
        w->sent = w->found;
        message_send(&m->context.follow->sink,
                     (struct model_message){MESSAGE_WRITER, w->log.number, .writer = w->found});
    }
}

static bool lacks_second_sample(const struct monitor *m)
{
    for (size_t i = 0; m->options.depth >= MONITOR_STATES && i < m->round.logs.len; i++)
        if (m->round.table.updates == 1 && m->round.logs.at[i]->process)
            return true;
    return false;
}

static double rest_after(const struct background_task *e)
{
    return CLAMP(REST_FACTOR * e->cpu_seconds, ROUND_SECONDS, LONGEST_ROUND_SECONDS);
}

static void finish_round(struct background_task *e)
{
    struct round *const r = (struct round *)e;
    struct monitor *const m = r->monitor;
    send_writers(m);
    send_gpus(m);
    VEC_EACH (i, &r->other_outputs)
        m->context.open_path(m->context.context, r->other_outputs.at[i], true);
    r->other_outputs.len = 0;
    const bool samples_cpu = m->options.depth >= MONITOR_STATES && r->table.updates;
    m->wants_round = m->wants_round || lacks_second_sample(m);
    r->earliest = clock_steady() + (samples_cpu ? SECOND_SAMPLE_SECONDS : 0);
    /* The first look at every process costs far more than a later one. */
    e->due = clock_steady() + (r->table.updates == 1 ? ROUND_SECONDS : rest_after(e));
}

static void list_logs(struct monitor *m)
{
    watched_logs *const logs = &m->round.logs;
    size_t cursor = 0;
    m->rounds++;
    for (const struct follower *f; (f = map_next(m->context.followers, &cursor));) {
        struct followed_log log;
        if (!follower_describe(f, &log))
            continue;
        struct watched_log *w = map_get(&m->by_number, log.number);
        if (!w) {
            w = xcalloc(1, sizeof *w);
            map_put(&m->by_number, log.number, w);
            VEC_PUSH(logs, w);
        }
        w->log = log;
        w->listed_in = m->rounds;
    }
    size_t kept = 0;
    VEC_EACH (i, logs) {
        struct watched_log *const w = logs->at[i];
        if (w->listed_in == m->rounds) {
            logs->at[kept++] = w;
        } else {
            map_put(&m->by_number, w->log.number, NULL);
            free(w);
        }
    }
    logs->len = kept;
}

static void start_round(struct monitor *m)
{
    list_logs(m);
    m->round.is_of_all_logs = m->is_loaded;
    m->files_looked_at = m->is_loaded ? m->context.follow->files_added : m->files_looked_at;
    m->wants_round = m->wants_round && !m->is_loaded;
    background_task_start(&m->round.background_task, m->context.follow->pool);
}

static void run_seeking(struct background_task *e)
{
    job_search_update(&((struct seeking *)e)->search);
}

static void finish_seeking(struct background_task *e)
{
    struct monitor *const m = ((struct seeking *)e)->monitor;
    struct job_search *const s = &m->seeking.search;
    for (size_t i = 0; m->options.seeking == SEEK_JOBS && i < s->paths.len; i++)
        m->context.open_path(m->context.context, s->paths.at[i], false);
    s->paths.len = 0;
    const bool is_news =
        !m->host.has_sought_jobs || m->host.jobs != s->jobs || m->host.jobs_without_logs != s->jobs_without_logs;
    e->due = clock_steady() + (m->host.has_sought_jobs ? rest_after(e) : ROUND_SECONDS);
    m->host.has_sought_jobs = true;
    m->host.jobs = s->jobs;
    m->host.jobs_without_logs = s->jobs_without_logs;
    if (is_news)
        send_host(m);
}

struct monitor *monitor_create(struct monitor_options options, struct monitor_context context)
{
    struct monitor *const m = xmalloc(sizeof *m);
    *m = (struct monitor){options, context, .round = {{.run = run_round, .finish = finish_round}, m},
                          .seeking = {{.run = run_seeking, .finish = finish_seeking}, m}, .wants_round = true};
    batch_watch_init(&m->batch);
    monitor_update(m, false);
    return m;
}

static bool has_no_logs(const struct monitor *m)
{
    size_t cursor = 0;
    struct followed_log log;
    for (const struct follower *f; (f = map_next(m->context.followers, &cursor));)
        if (!follower_describe(f, &log) || log.source)
            return false;
    return true;
}

static double seeking_due(const struct monitor *m)
{
    const bool is_wanted =
        m->options.seeking == SEEK_JOBS || (m->options.seeking == SEEK_JOBS_IF_EMPTY && m->is_loaded && has_no_logs(m));
    const bool repeats = m->context.follow->keep_following || !m->host.has_sought_jobs;
    return m->options.depth && is_wanted && repeats && !m->seeking.background_task.is_out
               ? m->seeking.background_task.due
               : (double)INFINITY;
}

/* Files that are always being read, or one on a dead mount, do not hold up the rounds. */
static double round_due(const struct monitor *m)
{
    if (!m->options.depth || m->round.background_task.is_out)
        return INFINITY;
    if (m->wants_round && m->is_loaded)
        return m->round.earliest;
    return m->context.follow->keep_following ? m->round.background_task.due : (double)INFINITY;
}

void monitor_update(struct monitor *m, bool is_loaded)
{
    const double now = clock_steady();
    m->is_loaded = is_loaded;
    /* A mode that prints once waits for the writers of the outputs that a round has opened. */
    if (!m->context.follow->keep_following && m->files_looked_at != m->context.follow->files_added)
        monitor_refresh(m);
    if (m->awaits_batch && !m->batch.background_task.is_out && !m->round.background_task.is_out)
        send_writers(m);
    if (now >= seeking_due(m))
        background_task_start(&m->seeking.background_task, m->context.follow->pool);
    if (now >= round_due(m))
        start_round(m);
}

double monitor_deadline(const struct monitor *m)
{
    return fmin(round_due(m), seeking_due(m));
}

void monitor_refresh(struct monitor *m)
{
    m->wants_round = true;
}

bool monitor_is_seeking(const struct monitor *m)
{
    return !m->host.has_sought_jobs && (m->seeking.background_task.is_out || isfinite(seeking_due(m)));
}

bool monitor_is_settled(const struct monitor *m)
{
    return !m->options.depth ||
           !(m->wants_round || m->round.background_task.is_out || m->awaits_batch || monitor_is_seeking(m));
}

void monitor_stop(struct monitor *m)
{
    background_task_wait(&m->round.background_task);
    background_task_wait(&m->batch.background_task);
    background_task_wait(&m->seeking.background_task);
}

void monitor_free(struct monitor *m)
{
    VEC_FREE(&m->round.logs);
    VEC_FREE(&m->round.other_outputs);
    VEC_FREE(&m->host.gpus);
    map_free_values(&m->by_number);
    process_table_free(&m->round.table);
    gpu_query_end(&m->round.gpus);
    batch_watch_free(&m->batch);
    job_search_free(&m->seeking.search);
    free(m);
}
