/* What a log says of its run, beyond its points. */
#pragma once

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

/* Between sources, a later one of these overrules an earlier. */
enum run_outcome { OUTCOME_UNKNOWN, OUTCOME_RUNNING, OUTCOME_DONE, OUTCOME_FAILED };

enum step_unit { UNIT_UNKNOWN, UNIT_STEPS, UNIT_EPOCHS, UNIT_OTHER /* episodes or rounds */ };

/* A zeroed field says nothing. */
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
    ROLE_SETTINGS,  /* it describes a run: its faults are told, but do not damage the run */
};

/* Which run a file belongs to when that is not simply its directory's. */
enum file_home {
    HOME_DIRECTORY,
    HOME_EVENTS_BENEATH, /* that of the event files under its directory, if there are any */
    HOME_LOG_BENEATH,    /* that of the first source at or under its directory */
    HOME_LOG_BESIDE,     /* that of the logs in its folder, if they are one run */
};

/* What is known of a file before it is read. */
struct log_traits {
    enum log_source source;
    enum file_role role;
    enum file_home home;
};

static inline void log_facts_update(struct log_facts *facts, const struct log_facts *news)
{
    *facts = (struct log_facts){
        news->source ? news->source : facts->source,
        news->outcome ? news->outcome : facts->outcome,
        news->title ? news->title : facts->title,
        news->planned_steps ? news->planned_steps : facts->planned_steps,
        news->outcome ? news->ended_at : facts->ended_at,
        news->unit ? news->unit : facts->unit,
        news->phase ? news->phase : facts->phase,
        news->has_parts || facts->has_parts,
        news->is_deleted || facts->is_deleted,
        news->project ? news->project : facts->project,
        news->counts_from_zero || facts->counts_from_zero,
        news->next_call ? news->next_call : facts->next_call,
        news->history ? news->history : facts->history,
        news->checkpoint_bytes ? news->checkpoint_bytes : facts->checkpoint_bytes,
    };
}
