/* What a log says of its run, beyond its points. */
#pragma once

#include "base/error.h"
#include "base/name.h"
#include "data/metric_name.h"

#include <stdint.h>

/* One job may log in several ways. Each metric of a run comes from the first of these that has it. */
enum log_source {
    SOURCE_NONE, /* the file makes no run: it only describes one, or has not proved to be a log */
    SOURCE_EVENTS,
    SOURCE_TRAINER_STATE,
    SOURCE_JSON,
    SOURCE_CSV,
    SOURCE_WANDB,
    SOURCE_MLFLOW,
    SOURCE_COUNT,
};

#define SOURCE_BIT(source) (UINT32_C(1) << (source))

/* The SOURCE_BIT of each logger that is not in the list, which commas separate. False, with the choices, for an unknown
 * one. */
bool sources_other_than(const char *loggers, uint32_t *out, struct error *err);

/* Between sources, a later one of these overrules an earlier. */
enum run_outcome { OUTCOME_UNKNOWN, OUTCOME_RUNNING, OUTCOME_DONE, OUTCOME_FAILED, OUTCOME_COUNT };

enum step_unit { UNIT_UNKNOWN, UNIT_STEPS, UNIT_EPOCHS, UNIT_OTHER /* episodes or rounds */, UNIT_COUNT };

/* A field that is zero is not known. */
struct log_facts {
    enum log_source source;
    enum run_outcome outcome;
    const struct name *title; /* the logger's own name for the run */
    int64_t planned_steps;
    double ended_at; /* Unix time */
    enum step_unit unit;
    enum phase phase; /* of all its tags, as in val_log.csv */
    bool has_parts;   /* its rows are runs under its own */
    bool is_deleted;  /* the run is left out */

    /* For a log that is one try of a run; see tries.h. */
    const struct name *project; /* within which its identity is unique */
    bool counts_from_zero;      /* its steps are calls to the logger, from the first of this try */
    int64_t next_call;          /* one more than the last such step */
    uint64_t history;           /* of a log that is saved whole again and again: more in each later copy */
    uint64_t checkpoint_bytes;  /* of the files that were saved with that copy */
};

/* What a file is taken for until its content proves it a log. */
enum file_role {
    ROLE_LOG,       /* if it cannot be read, that is a damaged run */
    ROLE_CANDIDATE, /* probably something else, so if it cannot be read that is only mentioned */
    ROLE_SIDECAR,   /* it lies beside a log and describes the run; its faults are reported, but do not damage the run */
    ROLE_COUNT,
};

/* Which run a file belongs to when that is not simply its directory's. */
enum file_placement {
    PLACE_DIRECTORY,
    PLACE_EVENTS_BENEATH, /* that of the event files under its directory, if there are any */
    PLACE_LOG_BENEATH,    /* that of the first source at or under its directory */
    PLACE_LOG_BESIDE,     /* that of the logs in its folder, if they are one run */
    PLACE_COUNT,
};

/* What is known of a file before it is read. */
struct log_traits {
    enum log_source source;
    enum file_role role;
    enum file_placement placement;
};

/* Takes each fact that `news` has, and keeps the others. */
void log_facts_update(struct log_facts *facts, const struct log_facts *news);
