/* Runs, or groups of runs, as rows that can be sorted. */
#pragma once

#include "analysis/moments.h"
#include "query/runs/grouping.h"
#include "query/runs/run_field.h"

typedef VEC(const struct run *) run_list;
typedef VEC(const struct name *) name_list;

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

/* Replaces the list with the names of the runs' hyperparameters, or of just those that differ between them. */
void run_table_hparams(const struct run_table *t, bool only_differing, name_list *out);
/* Whether it only says where a run is kept or what it is called, and so differs in every run. */
bool hparam_is_bookkeeping(const struct name *name);
/* One that differs within a row and is no seed; NULL if there is none. */
const struct name *run_table_mixed_hparam(const struct run_table *t);
/* Appends the one or two tags that best answer "which run is best?". */
void run_table_metrics(const struct run_table *t, name_list *out);

/* A field over the runs of a row. */
struct row_reading {
    struct datum first; /* of the first run that has it */
    bool varies;
    size_t present;
    struct moments finite;
};

struct row_reading run_row_read(const struct run_row *row, struct run_field field, double now);
