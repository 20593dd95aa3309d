/* A row of named numbers, from CSV or JSON: which is the step, which the time, and which are tags. */
#pragma once

#include "format/batch_builder.h"

enum column_role {
    COLUMN_TAG,
    COLUMN_IGNORED,
    COLUMN_CLOCK,
    COLUMN_TAG_OR_CLOCK, /* by how large its value is */
    COLUMN_STEP,         /* and one more for each name that is less likely to be the step */
};

/* `name` must be trimmed. */
enum column_role column_role_of(struct bytes name);
/* Whether Ray Tune logs this for its own purposes. */
bool column_is_rays(struct bytes name);
/* Whether the name alone shows that a table is a training's log. */
bool column_is_metric(struct bytes name);

struct row_value {
    struct batch_stream *stream;
    enum column_role role;
    double value;
};

typedef VEC(struct row_value) row_values;

/* The step that a row has, or NULL. */
const struct row_value *row_find_step(const row_values *row);
/* False for a value that cannot be one. */
bool step_from_real(double value, int64_t *out);
/* Adds a point for each tag. `source` is the value that gave the step, or NULL. */
void row_add_points(const row_values *row, int64_t step, const struct row_value *source);
