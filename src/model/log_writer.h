/* What the machine and Slurm say of the job that writes a log. Times are Unix times, and 0 if they are not known. */
#pragma once

#include "base/hash.h"
#include "base/map.h"
#include "model/log_facts.h"

enum liveness { LIVENESS_UNKNOWN, LIVENESS_ALIVE, LIVENESS_ENDED, LIVENESS_COUNT };
enum { JOB_STREAMS = 2 }; /* standard output and standard error */

/* How a writer is related to the process of --pid. */
enum pid_relation {
    RELATION_UNKNOWN,
    RELATION_GUARDED,       /* it is that process, or one under it */
    RELATION_OTHER_PROCESS, /* but it may be working for that one */
    RELATION_OTHER_JOB,
    RELATION_COUNT,
};

struct writer_process {
    enum liveness liveness;
    int32_t pid; /* 0 if it was never seen */
    const struct name *host, *command, *launcher;
    const struct name *job_id; /* from its environment */
    double started_at, ended_at;
    double opened_at;              /* when it began to fill the log, if it keeps that open */
    uint64_t file_key;             /* of the log itself */
    uint64_t streams[JOB_STREAMS]; /* the keys of the files that get its output */
    bool has_written;              /* the log has changed since it started */
    bool has_moved_on;             /* it has closed the log, or begun another since its last write to it */
    bool is_interactive;           /* a notebook or a prompt, which outlives its trainings */
    bool is_shared;                /* other jobs have the log open too */
    bool was_shared;               /* now or earlier */
    enum pid_relation pid_relation;
};

/* Of the process, its launcher and all the processes under them. A number is NaN if it is not known. */
struct job_usage {
    double cpu;    /* in percent of one core */
    double memory; /* in bytes */
    double gpu_util, gpu_memory;
    uint64_t gpus; /* a bit for each one that it uses */
    uint32_t processes;
    bool is_asleep;    /* it has lately used no processor, and waited for no disk */
    double sampled_at; /* 0 if none of this is known */
    double logged_at;  /* the last write to any of its logs */
    double wrote_at;   /* the last write to any file or terminal that it has open */
};

enum batch_phase { BATCH_UNKNOWN, BATCH_QUEUED, BATCH_RUNNING, BATCH_DONE, BATCH_FAILED, BATCH_PHASES };

struct batch_job {
    enum batch_phase phase;
    enum failure_cause cause;
    const struct name *id, *state; /* in Slurm's words */
    const struct name *nodes;      /* NULL until it has some */
    double submitted_at, started_at, ended_at;
    double time_limit; /* in seconds */
};

struct log_writer {
    struct writer_process process;
    struct job_usage usage;
    struct batch_job batch;
};

/* The same for the logs of one process, even after it has ended. */
static inline uint64_t process_key(const struct name *host, int32_t pid)
{
    return host && pid ? hash_mix(map_key(host), (uint64_t)pid) : 0;
}

/* Apart from their usage. */
bool log_writers_agree(const struct log_writer *a, const struct log_writer *b);
