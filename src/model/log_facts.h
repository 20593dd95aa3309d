/* What a log says of its run, beyond its points, and how it ranks among the other files there. */
#pragma once

#include "base/name.h"

#include <stdint.h>

/* One job may log the same things in several formats. */
enum standing {
    STANDING_NONE,  /* it makes no run: it only describes one, or has not proved to be a log */
    STANDING_SPARE, /* it gives no series beside a table or an event file */
    STANDING_TABLE, /* CSV and JSON, which give no series beside an event file */
    STANDING_OWN,   /* it always gives its series, and hides nobody's */
    STANDING_EVENTS,
};

enum run_outcome { OUTCOME_UNKNOWN, OUTCOME_RUNNING, OUTCOME_DONE, OUTCOME_FAILED };

/* A zeroed field says nothing. */
struct log_facts {
    enum standing standing;
    enum run_outcome outcome;
    const struct name *title; /* the logger's own name for the run */
    int64_t planned_steps;
    uint64_t edition; /* of the files in a run that have one, only the highest counts */
    bool is_deleted;  /* the run is left out */
};

/* What holds for all the files of a format. A zeroed one suits event files. */
struct log_traits {
    bool must_prove_itself;    /* a file has STANDING_NONE until a read says otherwise */
    bool stands_alone;         /* or else STANDING_OWN from the start */
    bool is_companion;         /* it holds settings: its faults are told, but do not damage the run */
    bool is_one_writer;        /* the run's files of this format are all one writer's, whatever their times */
    bool joins_events_beneath; /* if there are event files under its directory, it belongs to their run */
};

static inline void log_facts_update(struct log_facts *facts, const struct log_facts *news)
{
    *facts = (struct log_facts){
        news->standing ? news->standing : facts->standing,
        news->outcome ? news->outcome : facts->outcome,
        news->title ? news->title : facts->title,
        news->planned_steps ? news->planned_steps : facts->planned_steps,
        news->edition ? news->edition : facts->edition,
        news->is_deleted || facts->is_deleted,
    };
}
