#include "load/monitor/job_usage.h"

#include "base/clock.h"
#include "base/number.h"

#include <math.h>

/* Loggers' own threads use a percent or two while the job hangs. */
enum { BUSY_PERCENT = 6, AWAKE_SECONDS = 20 };
enum { LEAST_SHARE_SECONDS = 10, SHARE_REST_FACTOR = 10000 };

struct job_tree {
    struct process *root;
    process_list members;
    double logged_at;
    struct job_usage usage;
    bool is_measured;
};

struct measuring {
    struct process_table *table;
    const struct gpu_report *gpus;
    bool is_exact;
    struct map trees;       /* by the pid of the root */
    struct map only_writer; /* a pid -> its one child that writes a log, or `several` */
};

static const struct process several;

static void note_writer(struct measuring *m, const struct process *p)
{
    const struct process *const held = map_get(&m->only_writer, (uint64_t)p->stat.parent);
    map_put_const(&m->only_writer, (uint64_t)p->stat.parent, !held || held == p ? p : &several);
}

/* Python's workers are ranks of one job if only one of them logs, and else the jobs of a sweep. */
static bool is_part_of_parent(struct measuring *m, struct process *p, struct process *parent)
{
    if (parent->role != PROCESS_PROGRAM)
        return false;
    return process_details(m->table, parent)->is_launcher ||
           ((p->stat.is_fork || process_details(m->table, p)->is_worker) && parent->pid != 1 &&
            map_get(&m->only_writer, (uint64_t)parent->pid) == p);
}

static struct job_tree *tree_of(struct measuring *m, struct process *root)
{
    struct process *parent;
    for (int i = 0;
         i < PROCESS_MOST_ANCESTORS && (parent = process_parent(m->table, root)) && is_part_of_parent(m, root, parent);
         i++)
        root = parent;
    struct job_tree *tree = map_get(&m->trees, (uint64_t)root->pid);
    if (!tree) {
        tree = xmalloc(sizeof *tree);
        *tree = (struct job_tree){root};
        map_put(&m->trees, (uint64_t)root->pid, tree);
    }
    return tree;
}

static void list_members(const struct measuring *m)
{
    VEC_EACH (i, &m->table->all) {
        struct process *const member = m->table->all.at[i];
        const struct process *p = member->role == PROCESS_TFTOP ? NULL : member;
        for (int j = 0; p && j < PROCESS_MOST_ANCESTORS; j++, p = process_parent(m->table, p)) {
            struct job_tree *const tree = map_get(&m->trees, (uint64_t)p->pid);
            if (tree && process_sample(m->table, member))
                VEC_PUSH(&tree->members, member);
        }
    }
}

/* The kernel walks all of a process's pages for this, so it is asked rarely. */
static void measure_share(struct process_table *t, struct process *p)
{
    enum { ROLLUP_BYTES = 512, KIB = 1024 };
    if (t->now < p->share_due)
        return;
    const double start = clock_steady();
    proc_read(p->pid, "smaps_rollup", ROLLUP_BYTES, &t->text);
    struct bytes field = proc_field(buffer_bytes(&t->text), '\n', "Pss:");
    int64_t kib;
    if (number_parse_whole(bytes_cut(&field, ' '), 1, INT64_MAX, &kib) && p->stat.resident > 0)
        p->own_share = fmin((double)kib * KIB / p->stat.resident, 1);
    p->share_due = t->now + fmax(LEAST_SHARE_SECONDS, (clock_steady() - start) * SHARE_REST_FACTOR);
}

static double last_write_of(struct process *p)
{
    double last = 0;
    VEC_EACH (i, &p->files) {
        struct open_file *const file = &p->files.at[i];
        /* W&B's own logs grow while a job hangs. */
        if (file->kind == OPEN_TERMINAL || (file->kind == OPEN_FILE && !strstr(file->path, "wandb/"))) {
            proc_refresh_open_file(p->pid, file);
            last = fmax(last, file->modified);
        }
    }
    return last;
}

static void add_gpus(const struct gpu_report *report, const process_list *members, struct job_usage *usage)
{
    bool has_device_open = false;
    double util = 0;
    usage->gpu_memory = 0;
    VEC_EACH (i, members) {
        has_device_open = has_device_open || process_has_gpu(members->at[i]);
        VEC_EACH (j, &report->users) {
            if (report->users.at[j].pid == members->at[i]->pid) {
                usage->gpus |= UINT64_C(1) << report->users.at[j].gpu;
                usage->gpu_memory += report->users.at[j].memory;
            }
        }
    }
    usage->gpu_memory = usage->gpus ? usage->gpu_memory : (double)NAN;
    /* Within a container, nvidia-smi lists the host's pids or none. */
    usage->gpus |= has_device_open && report->gpus.len == 1;
    VEC_EACH (i, &report->gpus)
        util += usage->gpus >> i & 1 ? report->gpus.at[i].util : 0;
    usage->gpu_util = usage->gpus ? util / __builtin_popcountll(usage->gpus) : (double)NAN;
}

static void measure(const struct measuring *m, struct job_tree *tree)
{
    struct process_table *const t = m->table;
    struct job_usage usage = {
        .processes = (uint32_t)tree->members.len, .sampled_at = t->now, .logged_at = tree->logged_at};
    bool waits_for_disk = false;
    bool has_forks = false;
    VEC_EACH (i, &tree->members)
        has_forks = has_forks || (tree->members.at[i]->stat.is_fork && tree->members.at[i]->role == PROCESS_PROGRAM);
    VEC_EACH (i, &tree->members) {
        struct process *const p = tree->members.at[i];
        if (has_forks && m->is_exact)
            measure_share(t, p);
        usage.cpu += p->cpu;
        usage.memory += p->stat.resident * (has_forks ? p->own_share : 1);
        usage.wrote_at =
            p->role == PROCESS_HELPER || p->stat.is_fork ? usage.wrote_at : fmax(usage.wrote_at, last_write_of(p));
        waits_for_disk = waits_for_disk || p->stat.state == 'D';
    }
    add_gpus(m->gpus, &tree->members, &usage);
    if (usage.cpu >= BUSY_PERCENT || waits_for_disk)
        tree->root->busy_at = t->now;
    usage.is_asleep = !isnan(usage.cpu) && t->now - tree->root->busy_at > AWAKE_SECONDS;
    tree->usage = usage;
    tree->is_measured = true;
}

void job_usage_measure(struct process_table *t, const watched_logs *logs, const struct gpu_report *gpus, bool is_exact)
{
    struct measuring m = {t, gpus, is_exact};
    VEC_EACH (i, logs)
        if (logs->at[i]->process)
            note_writer(&m, logs->at[i]->process);
    VEC_EACH (i, logs) {
        const struct watched_log *const w = logs->at[i];
        struct job_tree *const tree = w->process ? tree_of(&m, w->process) : NULL;
        if (tree && !w->found.process.is_shared && w->log.source)
            tree->logged_at = fmax(tree->logged_at, file_stamp_modified(&w->log.stamp));
    }
    if (m.trees.len)
        list_members(&m);
    VEC_EACH (i, logs) {
        struct watched_log *const w = logs->at[i];
        struct job_tree *const tree = w->process && !w->found.process.is_shared ? tree_of(&m, w->process) : NULL;
        if (tree && !tree->is_measured)
            measure(&m, tree);
        if (tree && tree->root != w->process)
            w->found.process.launcher = process_details(t, tree->root)->command;
        w->found.usage = tree ? tree->usage : (struct job_usage){0};
    }
    size_t cursor = 0;
    for (struct job_tree *tree; (tree = map_next(&m.trees, &cursor));)
        VEC_FREE(&tree->members);
    map_free_values(&m.trees);
    map_free(&m.only_writer);
}
