/* Runs, or groups of runs, as rows that can be sorted. */
#pragma once

#include "analysis/moments.h"
#include "query/runs/grouping.h"
#include "query/runs/run_field.h"

typedef VEC(const struct run *) run_list;

struct run_row {
    const struct name *name;
    const struct run *const *runs;
    size_t count;

    size_t hidden;    /* further runs after those, which the row's figures ignore */
    struct datum key; /* for sorting */
    bool ranks_last;  /* its runs have diverged, or lack the metric */
};

/* A zeroed one is empty. It is valid until the catalogue changes. */
struct run_table {
    run_list runs;
    VEC(struct run_row) rows;
};

/* In natural order. `runs` must be so too, and `grouping` may be NULL. With `fold`, parts of other runs get no row. */
void run_table_build(struct run_table *t, const struct run *const *runs, size_t count, const struct grouping *grouping,
                     bool fold);
/* Rows that lack the field, or hold NaN, come last either way. */
void run_table_sort(struct run_table *t, struct run_field field, bool reversed, double now);
void run_table_free(struct run_table *t);

/* Replaces the list with the names of the runs' hyperparameters in order, or of just those that differ between them,
 * the most telling first. Returns how many take several values; the others differ only in that some runs lack them. */
size_t run_table_hparams(const struct run_table *t, bool only_differing, name_list *out);

/* A field over the runs of a row. */
struct row_reading {
    struct datum first; /* of the first run that has it */
    bool varies;
    size_t present;
    size_t fell_short;     /* those of a metric that did not get as far as the others */
    struct moments finite; /* of the rest */
};

struct row_reading run_row_read(const struct run_row *row, struct run_field field, double now);
/* What stands for the row: a mean, the furthest step, or the most pressing state. Missing for a hyperparameter or a
 * text that varies. */
struct datum run_row_value(const struct run_row *row, struct run_field field, double now);

/* Of two series, either of which may be NULL, the one that has reached the higher step. `b` is skipped if
 * it ends in NaN. */
const struct series *series_further(const struct series *a, const struct series *b);
/* Whether it ends too early to be compared with the furthest of its group. */
bool series_falls_short(const struct series *s, const struct series *furthest);
