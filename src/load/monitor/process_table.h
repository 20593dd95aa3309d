/* The machine's processes, kept up to date at a small cost: old and idle ones are looked at rarely. Belongs to one
 * thread at a time. Times are Unix times. */
#pragma once

#include "base/name.h"
#include "io/procfs.h"

enum process_role {
    PROCESS_PROGRAM,
    PROCESS_SHELL,  /* or sleep: it holds the files of the programs that it runs */
    PROCESS_RELAY,  /* copies what another writes, as tee, rsync and ssh do */
    PROCESS_HELPER, /* writes for its parent, as W&B's service does */
    PROCESS_TFTOP,
};

/* What is read only of the processes that may be part of a job. A name may be NULL. */
struct process_details {
    const struct name *command;           /* with its secrets masked */
    const struct name *job_id, *hostname; /* from its environment */
    bool is_launcher;
    bool is_worker; /* of Python's multiprocessing */
    bool is_interactive;
};

struct process {
    int32_t pid;
    int32_t inner_pid; /* the one that it knows itself by, which differs in a container */
    struct proc_stat stat;
    enum process_role role;
    double started_at;
    double cpu; /* in percent, between its last two samples; NaN until there are two */
    double sampled_at;
    open_files files;

    /* See job_usage.h. */
    double own_share, share_due; /* of its resident memory, counting shared pages in proportion */
    double busy_at;              /* of the job that it leads */

    /* The table's own. */
    double due;
    uint64_t listed_in;
    bool has_details;
    struct process_details details;
};

typedef VEC(struct process *) process_list;

/* A zeroed one is empty. */
struct process_table {
    process_list all;
    struct map by_pid;
    const struct name *host;
    bool is_listed;        /* /proc could be read */
    bool shows_whole_host; /* see proc_shows_whole_host */
    double now, epoch;
    uint64_t updates;
    struct buffer text;
};

/* Adds the new processes and drops those that have ended, which makes pointers to them invalid. */
void process_table_update(struct process_table *t);
void process_table_free(struct process_table *t);

/* These two may return NULL. */
struct process *process_find(const struct process_table *t, int32_t pid);
struct process *process_parent(const struct process_table *t, const struct process *p);
/* Whether it is the process `pid`, or one under it. */
bool process_is_within(const struct process_table *t, const struct process *p, int32_t pid);

/* Reads its state and its use of the processor, once for each update. False if it has ended. */
bool process_sample(struct process_table *t, struct process *p);
const struct process_details *process_details(struct process_table *t, struct process *p);
/* NULL if it has nothing of interest open there. */
const struct open_file *process_stream(const struct process *p, int fd);
bool process_has_gpu(const struct process *p);

/* Ancestors beyond this many are not looked at, which also ends any loop that reused pids may make. */
enum { PROCESS_MOST_ANCESTORS = 32 };
