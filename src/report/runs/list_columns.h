/* The columns of --list: the usual ones, or those that --columns names. */
#pragma once

#include "report/report.h"

enum column_kind {
    COLUMN_FIELD,
    COLUMN_BETTER,    /* which way, for the field's tag */
    COLUMN_DEVIATION, /* of the field, in a group */
    COLUMN_COUNT,     /* the runs that those two are over */
    COLUMN_SHORT,     /* the runs that they leave out for not getting as far */
    /* These have no field. */
    COLUMN_LABEL, /* what the screen calls the run */
    COLUMN_GROUP,
    COLUMN_RUNS,
    COLUMN_SOURCES,
    COLUMN_BEST_CHECKPOINT,
    COLUMN_KINDS,
};

struct column {
    enum column_kind kind;
    struct run_field field;
    struct bytes heading; /* as given in --columns; else empty */
    const char *better;
    int importance; /* where a terminal has no room for all */
};

typedef VEC(struct column) column_list;

/* False, with a message, if --columns has an unknown key. */
bool list_columns(const struct report *r, const struct run_table *table, struct run_field sort, column_list *columns);
void column_put_heading(struct buffer *out, const struct column *c);
