/* What a table's column is for, inferred from its name. */
#pragma once

#include "base/iso_date.h"
#include "format/batch_builder.h"

enum column_role {
    COLUMN_TAG,
    COLUMN_HPARAM, /* a tag that is more often a hyperparameter, such as batch_size */
    COLUMN_IGNORED,
    COLUMN_CLOCK,
    COLUMN_TAG_OR_CLOCK, /* by how large its value is */
    COLUMN_STEP,
    COLUMN_EPOCH, /* or episode, or round */
    COLUMN_PLAN,
    COLUMN_PHASE,
    COLUMN_RUN,    /* names a model, a trial or a seed */
    COLUMN_METRIC, /* in a table with a row for each metric: its name, and its value */
    COLUMN_VALUE,
};

struct column {
    const struct name *name;
    enum column_role role;
    /* For a step or an epoch. */
    int rank; /* the lowest is the likeliest */
    enum step_unit unit;
    bool is_vague; /* data sets have such a column too */

    bool is_metric;              /* the name alone shows that the table is a training's */
    bool has_other_times;        /* its dates say when something starts or ends, and not when the row was written */
    struct hour_memo hour;       /* for its dates */
    bool is_unread;              /* it has been noted as such */
    struct batch_stream *stream; /* for rows that nothing divides; NULL until there is one */
    /* For rows that name their columns, from the last that had this one. */
    size_t position;
    struct column *follower;
};

/* `name` must be trimmed. Leaves the column's name unset. */
struct column column_from_name(struct bytes name);
/* Whether Ray Tune logs this for its own purposes. */
bool column_is_ray_internal(struct bytes name);

static inline bool column_counts(const struct column *c)
{
    return c->role == COLUMN_STEP || c->role == COLUMN_EPOCH;
}

static inline bool column_may_hold_text(const struct column *c)
{
    return column_counts(c) || c->role == COLUMN_PHASE || c->role == COLUMN_RUN || c->role == COLUMN_METRIC;
}
