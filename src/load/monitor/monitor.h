/* Watches the processes, GPUs and Slurm jobs behind the logs, and sends what it finds. Main thread only; it never waits
 * but in monitor_stop. */
#pragma once

#include "load/follow/follower.h"

/* Each includes those before it. */
enum monitoring {
    MONITOR_NOTHING,
    MONITOR_WRITERS, /* which is enough to tell which logs are one job */
    MONITOR_STATES,  /* whether they are busy, and what Slurm says */
    MONITOR_USAGE,   /* their memory and GPUs */
};

enum job_seeking {
    SEEK_NO_JOBS,
    SEEK_JOBS_IF_EMPTY, /* only counts them, while there are no logs */
    SEEK_JOBS,          /* and opens their logs */
};

struct monitor_options {
    enum monitoring depth;
    enum job_seeking seeking;
    int32_t guarded_pid; /* 0 for none */
};

struct monitor_context {
    struct follow_context *follow;
    const struct map *followers;
    void (*open_path)(void *context, const struct name *path, bool is_outside);
    void *context;
};

struct monitor;

struct monitor *monitor_create(struct monitor_options options, struct monitor_context context);
/* Starts what is due. With `is_loaded`, all the files that have been found are read. */
void monitor_update(struct monitor *m, bool is_loaded);
/* The clock_steady time at which more is due. */
double monitor_deadline(const struct monitor *m);
/* Has the processes looked at again now. */
void monitor_refresh(struct monitor *m);
/* Whether it has sent all that it can learn at present. */
bool monitor_is_settled(const struct monitor *m);
/* Whether the first search for jobs is still under way. */
bool monitor_is_seeking(const struct monitor *m);
/* Waits for its threads. Free it once the pool is destroyed. */
void monitor_stop(struct monitor *m);
void monitor_free(struct monitor *m);
