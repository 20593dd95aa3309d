/* A machine whose files are in the model: this one, or one that a PATH names as in HOST:PATH.
 *
 * Every path on another host starts with HOST:, so that it is never taken for a file here. The names of its runs start
 * that way only if there are several PATHs. Its times stay as its own clock gave them. */
#pragma once

#include "base/name.h"
#include "base/vec.h"

#include <stdbool.h>
#include <stdint.h>

enum { BYTES_IN_GIB = 1 << 30 };

/* A number is NaN if the driver does not give it. */
struct gpu_reading {
    double util;        /* in percent */
    double used, total; /* in bytes */
};

typedef VEC(struct gpu_reading) gpu_readings;

struct host_status {
    gpu_readings gpus;    /* in the order of nvidia-smi */
    bool gpus_are_silent; /* nvidia-smi has stopped answering */
    bool has_sought_jobs;
    uint32_t jobs, jobs_without_logs; /* the user's training jobs */
};

/* The connection to another host. Zeroed for this one. */
struct link_status {
    bool names_runs;
    bool is_lost;               /* nothing new arrives, and what is known of its processes is out of date */
    const struct name *cause;   /* of that; NULL while it is on its way back */
    double clock_lead;          /* the seconds by which its clock is ahead of ours */
    const struct name *program; /* the command that runs tftop there; NULL until that has answered */
    const struct name *notice;  /* of something that was done to it; may be NULL */
};

struct host {
    const struct name *name; /* NULL for this machine */
    struct link_status link;
    struct host_status status;
    struct map files_by_number;
    struct jobs *jobs; /* no job has sources on two hosts */
};

/* One of its paths as it is there, and as it is here. */
struct bytes host_own_path(const struct host *h, struct bytes path);
const struct name *host_full_path(const struct host *h, const struct name *path);
/* The same for the name of a run. */
struct bytes host_own_run(const struct host *h, struct bytes run);
const struct name *host_full_run(const struct host *h, const struct name *run);
/* For a row, which has HOST: before its paths only if it has that before its runs. */
struct bytes host_path_in_row(const struct host *h, struct bytes path);
/* Its name without the brackets around an IPv6 address. */
const struct name *host_for_ssh(const struct name *host);
