#include "load/monitor/process_table.h"

#include "base/clock.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/path.h"
#include "base/words.h"
#include "data/secrets.h"
#include "os/process.h"

#include <math.h>
#include <unistd.h>

/* After the first update, which looks at every process, the rest wait for a later one. */
#define LOOKING_SECONDS 0.008
enum { BUSY_LOOK_SECONDS = 4, IDLE_LOOK_SECONDS = 60, LOOKS_IN_LIFE = 4 };

static enum process_role role_named(struct bytes name)
{
    if (word_is_in(name, "sh bash dash zsh ksh csh tcsh fish ash busybox sleep timeout time nohup sudo su flock"))
        return PROCESS_SHELL;
    if (word_is_in(name, "tee cat sed grep awk gawk mawk tr ts script cp mv dd tar gzip rsync scp sftp sftp-server ssh "
                         "sshd rclone curl wget git docker podman kubectl srun slurmstepd screen tmux vi vim nano"))
        return PROCESS_RELAY;
    return bytes_starts(name, "wandb-core") || bytes_starts(name, "wandb-service") ? PROCESS_HELPER
           : bytes_is(name, "tftop") || bytes_is(name, "nvidia-smi")               ? PROCESS_TFTOP
                                                                                   : PROCESS_PROGRAM;
}

/* A script goes by its own name, and runs its interpreter's program. */
static enum process_role role_of(const struct process *p)
{
    const enum process_role by_name = p->pid == getpid() ? PROCESS_TFTOP : role_named(bytes_of(p->stat.name));
    char *const program = by_name ? NULL : proc_link(p->pid, "exe");
    const enum process_role role = program ? role_named(bytes_of(path_base(program))) : by_name;
    free(program);
    return role;
}

static int32_t inner_pid_of(struct process_table *t, const struct process *p)
{
    enum { STATUS_BYTES = 2048 };
    int64_t pid;
    proc_read(p->pid, "status", STATUS_BYTES, &t->text);
    const struct bytes in_each_namespace = proc_field(buffer_bytes(&t->text), '\n', "NSpid:");
    return number_parse_whole(bytes_after_last(in_each_namespace, '\t'), 1, INT32_MAX, &pid) ? (int32_t)pid : p->pid;
}

static bool has_ended(const struct proc_stat *stat)
{
    /* A process whose first thread has ended is a zombie too. */
    return (stat->state == 'Z' && stat->threads <= 1) || stat->state == 'X';
}

bool process_sample(struct process_table *t, struct process *p)
{
    struct proc_stat now;
    if (p->sampled_at == t->now)
        return !has_ended(&p->stat);
    const bool is_known = p->sampled_at > 0;
    const double seconds = t->now - p->sampled_at;
    p->sampled_at = t->now;
    if (!proc_read(p->pid, "stat", PROC_STAT_BYTES, &t->text) || !proc_parse_stat(buffer_bytes(&t->text), &now) ||
        (is_known && now.start != p->stat.start)) {
        p->stat.state = 'X';
        return false;
    }
    p->started_at = is_known ? p->started_at : t->epoch + now.start;
    p->cpu = is_known         ? 100 * (now.cpu_seconds - p->stat.cpu_seconds) / seconds
             : t->updates > 1 ? 100 * now.cpu_seconds / fmax(t->now - p->started_at, 1)
                              : (double)NAN;
    /* It has run another program. */
    if (strcmp(now.name, p->stat.name) != 0 || now.is_fork != p->stat.is_fork) {
        p->has_details = false;
        p->due = 0;
    }
    p->stat = now;
    return !has_ended(&now);
}

static void look_at(struct process_table *t, struct process *p)
{
    const bool is_alive = process_sample(t, p);
    const double rest = (t->now - p->started_at) / LOOKS_IN_LIFE;
    p->due = p->stat.is_kernel_thread ? (double)INFINITY
                                      : t->now + fmin(rest, p->cpu > 1 ? BUSY_LOOK_SECONDS : IDLE_LOOK_SECONDS);
    if (!is_alive || p->stat.is_kernel_thread)
        return;
    p->inner_pid = p->inner_pid ? p->inner_pid : inner_pid_of(t, p);
    p->role = role_of(p);
    proc_open_files(p->pid, &p->files);
}

static void drop_ended(struct process_table *t)
{
    size_t kept = 0;
    VEC_EACH (i, &t->all) {
        struct process *const p = t->all.at[i];
        if (p->listed_in == t->updates && p->stat.state != 'X') {
            t->all.at[kept++] = p;
            continue;
        }
        map_put(&t->by_pid, (uint64_t)p->pid, NULL);
        open_files_free(&p->files);
        free(p);
    }
    t->all.len = kept;
}

static void list_processes(struct process_table *t)
{
    pid_list pids = {0};
    t->is_listed = proc_list(&pids);
    VEC_EACH (i, &pids) {
        struct process *p = process_find(t, pids.at[i]);
        if (!p) {
            p = xmalloc(sizeof *p);
            *p = (struct process){pids.at[i], .own_share = 1};
            map_put(&t->by_pid, (uint64_t)p->pid, p);
            VEC_PUSH(&t->all, p);
            process_sample(t, p);
        }
        p->listed_in = t->updates;
    }
    VEC_FREE(&pids);
    drop_ended(t);
}

static int compare_due(const void *a, const void *b)
{
    return ORDER((*(struct process *const *)a)->due, (*(struct process *const *)b)->due);
}

void process_table_update(struct process_table *t)
{
    char host[256] = "";
    process_list due = {0};
    gethostname(host, sizeof host - 1);
    t->host = name_of(host);
    t->shows_whole_host = t->updates ? t->shows_whole_host : proc_shows_whole_host();
    t->now = clock_wall();
    t->epoch = process_epoch();
    t->updates++;
    list_processes(t);
    VEC_EACH (i, &t->all)
        if (t->all.at[i]->due <= t->now)
            VEC_PUSH(&due, t->all.at[i]);
    VEC_SORT(&due, compare_due);
    const double deadline = clock_steady() + LOOKING_SECONDS;
    for (size_t i = 0; i < due.len && (t->updates == 1 || clock_steady() < deadline); i++)
        look_at(t, due.at[i]);
    VEC_FREE(&due);
}

void process_table_free(struct process_table *t)
{
    t->updates++;
    drop_ended(t);
    VEC_FREE(&t->all);
    map_free(&t->by_pid);
    buffer_free(&t->text);
}

struct process *process_find(const struct process_table *t, int32_t pid)
{
    return map_get(&t->by_pid, (uint64_t)pid);
}

struct process *process_parent(const struct process_table *t, const struct process *p)
{
    struct process *const parent = process_find(t, p->stat.parent);
    return parent && parent != p && parent->stat.start <= p->stat.start ? parent : NULL;
}

bool process_is_within(const struct process_table *t, const struct process *p, int32_t pid)
{
    for (int i = 0; p && p->pid != pid && i < PROCESS_MOST_ANCESTORS; i++)
        p = process_parent(t, p);
    return p && p->pid == pid;
}

/* The program is the first word, or for an interpreter the first after it that is no option. */
static void take_command(struct process_details *d, struct bytes words)
{
    struct bytes program = path_leaf(bytes_cut(&words, '\0'));
    const bool is_python = bytes_starts(program, "python");
    d->is_worker = bytes_has(words, "--multiprocessing-fork");
    for (bool is_option = is_python; is_option;) {
        const struct bytes word = bytes_cut(&words, '\0');
        is_option = bytes_starts(word, "-") && word.len > 1;
        program = path_leaf(word);
    }
    d->is_launcher = word_is_in(program, "torchrun torch.distributed.run torch.distributed.launch accelerate "
                                         "accelerate-launch accelerate.commands.launch deepspeed "
                                         "deepspeed.launcher.launch horovodrun mpirun mpiexec orted prted");
    d->is_interactive = (is_python && !program.len) || text_mentions(program, "ipykernel ipython colab_kernel ray::");
}

static const struct name *printable_command(struct buffer *words)
{
    struct buffer spare = {0};
    for (size_t i = 0; i < words->len; i++)
        if (!words->at[i])
            words->at[i] = ' ';
    const struct name *const command = name_intern(secrets_mask_text(bytes_trim(buffer_bytes(words)), &spare));
    buffer_free(&spare);
    return command;
}

static const struct name *job_id_in(struct bytes environment)
{
    int64_t id;
    int64_t task;
    if (number_parse_whole(proc_field(environment, '\0', "SLURM_ARRAY_JOB_ID="), 1, UINT32_MAX, &id) &&
        number_parse_whole(proc_field(environment, '\0', "SLURM_ARRAY_TASK_ID="), 0, UINT32_MAX, &task))
        return name_format("%u_%u", (unsigned)id, (unsigned)task);
    return number_parse_whole(proc_field(environment, '\0', "SLURM_JOB_ID="), 1, UINT32_MAX, &id)
               ? name_format("%u", (unsigned)id)
               : NULL;
}

const struct process_details *process_details(struct process_table *t, struct process *p)
{
    struct process_details *const d = &p->details;
    if (p->has_details)
        return d;
    *d = (struct process_details){0};
    p->has_details = proc_read(p->pid, "cmdline", LIMIT_COMMAND_BYTES, &t->text);
    if (p->has_details) {
        take_command(d, buffer_bytes(&t->text));
        d->command = printable_command(&t->text);
    }
    proc_read(p->pid, "environ", LIMIT_PROC_FILE_BYTES, &t->text);
    const struct bytes hostname = proc_field(buffer_bytes(&t->text), '\0', "HOSTNAME=");
    d->hostname = hostname.len ? name_intern(hostname) : NULL;
    d->job_id = job_id_in(buffer_bytes(&t->text));
    return d;
}

const struct open_file *process_stream(const struct process *p, int fd)
{
    VEC_EACH (i, &p->files)
        if (p->files.at[i].fd == fd)
            return &p->files.at[i];
    return NULL;
}

bool process_has_gpu(const struct process *p)
{
    VEC_EACH (i, &p->files)
        if (p->files.at[i].kind == OPEN_GPU)
            return true;
    return false;
}
