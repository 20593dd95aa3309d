#include "load/monitor/writers.h"

#include "os/process.h"

#include <math.h>
#include <unistd.h>

/* Times in names are whole seconds, and a file server has a clock of its own. */
enum { SLACK_SECONDS = 2 };
enum { CLOCK_STEP_SECONDS = 3600 };

struct named {
    enum liveness liveness;
    struct process *process;
};

static double modified_of(const struct watched_log *w)
{
    return file_stamp_modified(&w->log.stamp);
}

static bool is_this_host(const struct process_table *t, const struct name *host)
{
    return host == t->host && !name_is(host, "localhost");
}

/* Of the processes that have this pid in their containers, the last to start before the log did. */
static struct process *find_in_containers(const struct holders *h, const struct writer_claim *claim)
{
    const pointer_list *const list = map_get(&h->inner, (uint64_t)claim->pid);
    struct process *found = NULL;
    for (size_t i = 0; list && i < list->len; i++) {
        struct process *const p = list->at[i];
        if (p->started_at <= claim->created + SLACK_SECONDS && (!found || p->started_at > found->started_at) &&
            (claim->host == h->table->host || claim->host == process_details(h->table, p)->hostname) &&
            process_sample(h->table, p))
            found = p;
    }
    return found;
}

/* A container's small pids are those of the host's services. */
static bool is_service(const struct process *p)
{
    char *const directory = p->stat.parent <= 1 && p->role == PROCESS_PROGRAM ? proc_link(p->pid, "cwd") : NULL;
    const bool is_at_root = directory && strcmp(directory, "/") == 0;
    free(directory);
    return is_at_root;
}

static struct named find_named(const struct holders *h, const struct watched_log *w)
{
    struct process_table *const t = h->table;
    const struct writer_claim *const claim = &w->log.claim;
    struct process *const contained = claim->pid ? find_in_containers(h, claim) : NULL;
    if (contained)
        return (struct named){LIVENESS_ALIVE, contained};
    if (!claim->pid || claim->host != t->host || !t->is_listed)
        return (struct named){0};
    const enum liveness gone =
        is_this_host(t, claim->host) && t->shows_whole_host && !w->is_disowned ? LIVENESS_ENDED : LIVENESS_UNKNOWN;
    struct process *const p = process_find(t, claim->pid);
    /* /proc may hide other users' processes, and this one may have started since it was listed. */
    if (!p)
        return (struct named){
            w->found.process.liveness == LIVENESS_ENDED || !process_is_running(claim->pid) ? gone : LIVENESS_UNKNOWN};
    if (p->stat.is_kernel_thread || p->role == PROCESS_TFTOP || !process_sample(t, p))
        return (struct named){gone};
    if (p->started_at <= claim->created + SLACK_SECONDS)
        return p->pid == w->found.process.pid || !is_service(p) ? (struct named){LIVENESS_ALIVE, p} : (struct named){0};
    /* The pid has been used again, unless the clock has been set forward since the log began. */
    return (struct named){p->started_at < fmin(modified_of(w), claim->created + CLOCK_STEP_SECONDS) ? LIVENESS_UNKNOWN
                                                                                                    : gone};
}

/* The process that was found before, if it is still running. */
static struct process *find_again(struct process_table *t, const struct watched_log *w)
{
    struct process *const p =
        w->found.process.liveness == LIVENESS_ALIVE ? process_find(t, w->found.process.pid) : NULL;
    return p && p->stat.start == w->process_start && process_sample(t, p) ? p : NULL;
}

static void set_alive(const struct holders *h, struct watched_log *w, struct process *p, struct holding holding)
{
    const struct process_details *const details = process_details(h->table, p);
    const struct writer_process before = w->found.process;
    const double created = holding.file && holding.file->created > 0 ? holding.file->created : p->started_at;
    w->process = p;
    w->process_start = p->stat.start;
    w->found.process =
        (struct writer_process){LIVENESS_ALIVE,
                                p->pid,
                                h->table->host,
                                details->command,
                                .job_id = details->job_id,
                                .started_at = p->started_at,
                                .opened_at = holding.file ? fmax(created, w->log.claim.created) : 0,
                                .file_key = followed_log_key(&w->log),
                                .has_written = (double)w->log.stamp.changed_ns / 1e9 >= p->started_at - SLACK_SECONDS,
                                .has_moved_on = !holding.file && !w->log.claim.pid,
                                .is_interactive = details->is_interactive,
                                .is_shared = holding.is_shared,
                                .was_shared = holding.is_shared || before.was_shared,
                                .pid_relation = before.pid == p->pid ? before.pid_relation : RELATION_UNKNOWN};
    for (int i = 0; i < JOB_STREAMS; i++) {
        const struct open_file *const output = stream_destination(h, p, STDOUT_FILENO + i);
        /* tee may be seen to end before the job is. */
        w->found.process.streams[i] = output ? output->key : before.pid == p->pid ? before.streams[i] : 0;
    }
}

static void set_ended(const struct process_table *t, struct watched_log *w)
{
    struct writer_process *const p = &w->found.process;
    p->liveness = LIVENESS_ENDED;
    p->host = t->host;
    p->ended_at = t->now;
}

static void find_writer(const struct holders *h, struct watched_log *w)
{
    struct writer_process *const known = &w->found.process;
    w->process = NULL;
    /* A helper, or the shell, may have the last word. */
    if (known->liveness == LIVENESS_ENDED && modified_of(w) <= known->ended_at + 2 * SLACK_SECONDS)
        return;
    const struct named named = find_named(h, w);
    const struct holding holding = holder_of(h, followed_log_key(&w->log));
    struct process *const again = find_again(h->table, w);
    const bool was_ended = known->liveness == LIVENESS_ENDED;
    const bool has_died = known->liveness == LIVENESS_ALIVE && !again && !(known->is_shared && holding.process);
    /* A data loader may outlive its job, with the job's files still open. */
    const bool is_held =
        holding.process && (named.liveness != LIVENESS_ENDED || was_ended || !holding.process->stat.is_fork);
    if (named.process) {
        set_alive(h, w, named.process, (struct holding){.file = holding.file});
    } else if (is_held && !has_died) {
        set_alive(h, w, holding.process, holding);
    } else if (again) {
        set_alive(h, w, again, (struct holding){0});
    } else if (was_ended) {
        w->is_disowned = true;
        *known = (struct writer_process){0};
    } else if (has_died || named.liveness == LIVENESS_ENDED) {
        set_ended(h->table, w);
    }
}

/* The process of --pid may be a client, such as srun or docker, or a script that runs one. Its job is then elsewhere.
 */
static enum pid_relation pid_relation_of(const struct process_table *t, const struct watched_log *w,
                                         const struct process *guarded)
{
    if (process_is_within(t, w->process, guarded->pid))
        return RELATION_GUARDED;
    if (w->found.process.is_shared || w->found.process.has_moved_on || process_is_within(t, guarded, w->process->pid))
        return RELATION_UNKNOWN;
    return guarded->role == PROCESS_PROGRAM ? RELATION_OTHER_JOB : RELATION_OTHER_PROCESS;
}

/* One process may train several models in turn, and leave their logs open. */
static void note_later_logs(const watched_logs *logs)
{
    struct map latest = {0};
    VEC_EACH (i, logs) {
        const struct watched_log *const w = logs->at[i];
        const uint64_t key = hash_mix(map_key(w->process), w->log.source);
        const struct watched_log *const held = w->process ? map_get(&latest, key) : NULL;
        if (w->process && (!held || w->log.claim.created > held->log.claim.created))
            map_put_const(&latest, key, w);
    }
    VEC_EACH (i, logs) {
        struct watched_log *const w = logs->at[i];
        const struct watched_log *const last =
            w->process ? map_get(&latest, hash_mix(map_key(w->process), w->log.source)) : NULL;
        if (last && last != w && last->log.claim.created > w->log.claim.created &&
            last->log.claim.created + 1 > modified_of(w))
            w->found.process.has_moved_on = true;
    }
    map_free(&latest);
}

static void find_outputs(const struct holders *h, const watched_logs *logs, name_list *out)
{
    struct map known = {0};
    VEC_EACH (i, logs)
        map_put(&known, followed_log_key(&logs->at[i]->log), logs->at[i]);
    VEC_EACH (i, logs) {
        const struct watched_log *const w = logs->at[i];
        for (int j = 0;
             w->process && w->log.source && !w->log.is_outside && !w->found.process.is_shared && j < JOB_STREAMS; j++) {
            const struct open_file *const output = stream_destination(h, w->process, STDOUT_FILENO + j);
            struct watched_log *const console = output ? map_get(&known, output->key) : NULL;
            if (console)
                console->found.process.file_key = output->key;
            if (output && !(console && console->log.source))
                VEC_PUSH(out, console ? console->log.path : name_of(output->path));
        }
    }
    map_free(&known);
}

void writers_find(const struct holders *h, const watched_logs *logs, int32_t guarded_pid, name_list *other_outputs)
{
    struct process *guarded = process_find(h->table, guarded_pid);
    guarded = guarded && process_sample(h->table, guarded) ? guarded : NULL;
    VEC_EACH (i, logs) {
        struct watched_log *const w = logs->at[i];
        find_writer(h, w);
        if (w->process && guarded && w->found.process.pid_relation != RELATION_GUARDED)
            w->found.process.pid_relation = pid_relation_of(h->table, w, guarded);
    }
    note_later_logs(logs);
    find_outputs(h, logs, other_outputs);
}
