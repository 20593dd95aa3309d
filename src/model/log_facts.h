/* What a log records about its run, other than points. */
#pragma once

#include "base/error.h"
#include "base/name.h"
#include "data/metric_name.h"

#include <stdint.h>

/* One job may use several loggers. In priority order: each metric of a run comes from the first source that has it. */
enum log_source {
    SOURCE_NONE, /* the file creates no run: it only describes one, or is not yet known to be a log */
    SOURCE_EVENTS,
    SOURCE_TRAINER_STATE,
    SOURCE_JSON,
    SOURCE_CSV,
    SOURCE_WANDB,
    SOURCE_MLFLOW,
    SOURCE_CONSOLE,
    SOURCE_COUNT,
};

#define SOURCE_BIT(source) (UINT32_C(1) << (source))

/* Whether its times are exact, and in no time zone. */
static inline bool log_source_has_clock(enum log_source source)
{
    return source == SOURCE_EVENTS || source == SOURCE_WANDB || source == SOURCE_MLFLOW;
}

/* The word for it in --from. */
struct bytes log_source_word(enum log_source source);
/* Sets *out to the SOURCE_BIT of each logger that is not in the comma-separated list. An unknown name fails, with an
 * error that lists the valid ones. */
bool sources_other_than(const char *loggers, uint32_t *out, struct error *err);

/* When sources disagree, the value that comes later in this enum wins. */
enum run_outcome { OUTCOME_UNKNOWN, OUTCOME_RUNNING, OUTCOME_DONE, OUTCOME_FAILED, OUTCOME_COUNT };

enum failure_cause {
    CAUSE_UNKNOWN,
    CAUSE_ERROR,
    CAUSE_OUT_OF_MEMORY,
    CAUSE_DISK_FULL,
    CAUSE_TIME_LIMIT,
    CAUSE_PREEMPTED,
    CAUSE_CANCELLED,
    CAUSE_COUNT,
};

/* NULL for CAUSE_UNKNOWN. */
const char *failure_cause_name(enum failure_cause cause);

enum step_unit { UNIT_UNKNOWN, UNIT_STEPS, UNIT_EPOCHS, UNIT_OTHER /* episodes or rounds */, UNIT_COUNT };

/* What a log says of the process that wrote it. */
struct writer_claim {
    const struct name *host;
    const struct name *job_id; /* Slurm's, as 4106 or 4106_2 */
    int32_t pid;
    double created; /* the Unix time at which that process began the log */
};

/* A field that is zero is not known. */
struct log_facts {
    enum log_source source;
    enum run_outcome outcome;
    const struct name *title; /* the logger's own name for the run */
    int64_t planned_steps;
    double ended_at; /* Unix time */
    enum step_unit unit;
    enum phase phase; /* of all its tags, as in val_log.csv */
    bool has_parts;   /* its rows belong to sub-runs of its run */
    bool is_deleted;  /* the run is left out */

    /* For a log that is one attempt at a run that may be restarted; see tries.h. */
    const struct name *project; /* the scope in which the file's identity is unique */
    bool counts_from_zero;      /* its steps count calls to the logger, restarting at 0 in this attempt */
    int64_t next_call;          /* one more than the last such step */
    uint64_t history;           /* for a log that is saved whole with each checkpoint: higher in later copies */
    uint64_t checkpoint_bytes;  /* of the files that were saved with that copy */

    /* For a failure. */
    enum failure_cause cause;
    const struct name *detail; /* the line that says so */

    bool has_trained_again; /* a console said that training was over, and then began another */
    bool may_have_survived; /* the error may be one that the job caught; `outcome` is a guess from its silence */
    struct writer_claim claim;
};

/* How a file is treated until its content shows that it is a log. */
enum file_role {
    ROLE_LOG,       /* if it cannot be read, its run is damaged */
    ROLE_CANDIDATE, /* probably not a log, so a read error is only a note */
    ROLE_SIDECAR,   /* describes the run of a nearby log; its faults are reported, but do not damage the run */
    ROLE_OUTSIDE,   /* a job's output that lies outside the PATHs; it may join a run, but is never one by itself */
    ROLE_COUNT,
};

/* Which run a file belongs to when that is not simply its directory's. */
enum file_placement {
    PLACE_DIRECTORY,
    PLACE_EVENTS_BENEATH, /* the run of the event files under its directory, if there are any */
    PLACE_LOG_BENEATH,    /* the run of the highest-priority log at or under its directory */
    PLACE_LOG_BESIDE,     /* the run of the table logs in its folder, if they are all one run */
    PLACE_COUNT,
};

/* What is known of a file before it is read. */
struct log_traits {
    enum log_source source;
    enum file_role role;
    enum file_placement placement;
};

/* Copies each fact that is set in `news`, and leaves the others unchanged. */
void log_facts_update(struct log_facts *facts, const struct log_facts *news);
