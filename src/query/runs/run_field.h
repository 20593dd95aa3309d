/* The properties of a run: the columns of the table, and the keys to sort and filter by. */
#pragma once

#include "model/run_relations.h"

enum field_kind {
    FIELD_NONE,
    FIELD_RUN,
    FIELD_STATE,
    FIELD_STEP,
    FIELD_UPDATED,
    FIELD_AGE,
    FIELD_RATE,
    FIELD_DURATION,
    FIELD_WRITERS,
    FIELD_TITLE,
    FIELD_PLANNED_STEPS,
    FIELD_SECONDS_LEFT,
    FIELD_CAUSE,
    FIELD_DETAIL,
    FIELD_FINDINGS,
    /* These are of its process. A hyperparameter or a tag of the same name comes first, unless job: precedes it. */
    FIELD_PID,
    FIELD_JOB_ID,
    FIELD_HOST,
    FIELD_CPU,
    FIELD_MEMORY,
    FIELD_GPU,
    FIELD_GPU_UTIL,
    FIELD_GPU_MEMORY,
    /* These are of a tag. */
    FIELD_LAST,
    FIELD_BEST,
    FIELD_BEST_STEP,
    FIELD_MIN,
    FIELD_MAX,
    FIELD_DELTA,
    FIELD_HPARAM,
};

/* What the user has given to measure runs against. It is valid until the catalogue changes. */
struct comparison_basis {
    const struct run *baseline; /* may be NULL */
    int64_t planned_steps;      /* 0 for each run's own plan */
};

struct run_field {
    enum field_kind kind;
    const struct name *name;       /* of the tag or the hyperparameter */
    bool higher_first;             /* which is better, or which way it sorts at first */
    struct comparison_basis basis; /* to be set before reading; see run_field_against */
};

/* With the direction that suits it, unless that depends on the metric. */
struct run_field run_field_of(enum field_kind kind, const struct name *name);
/* For the fields of a tag. */
struct run_field run_field_of_metric(const struct model *m, enum field_kind kind, const struct name *tag);
/* A key is `state`, `best:val/loss`, `hparam:lr`, or a bare name: a hyperparameter's, or a tag's for its last value.
 * FIELD_NONE if no run of the model has such a thing. */
struct run_field run_field_find(const struct model *m, struct bytes key);
void run_field_key(struct buffer *out, struct run_field field);
/* `now` is Unix time. */
struct datum run_read(const struct run *run, struct run_field field, double now);

static inline bool run_field_is_metric(struct run_field field)
{
    return field.kind >= FIELD_LAST && field.kind <= FIELD_DELTA;
}

static inline bool run_field_is_of_job(struct run_field field)
{
    return field.kind >= FIELD_PID && field.kind <= FIELD_GPU_MEMORY;
}

static inline struct run_field run_field_against(struct run_field field, struct comparison_basis basis)
{
    field.basis = basis;
    return field;
}
