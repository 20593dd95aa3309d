/* A log whose writer is sought. Internal to the monitor. */
#pragma once

#include "load/follow/follower.h"
#include "load/monitor/process_table.h"

struct watched_log {
    struct followed_log log;
    struct log_writer found, sent;
    double process_start; /* as in struct proc_stat, which tells the writer from a later process with its pid */
    bool is_disowned;     /* it has grown since the process that it names was found missing */

    /* During a round. */
    struct process *process; /* NULL unless it is alive */
    uint64_t listed_in;
};

typedef VEC(struct watched_log *) watched_logs;
