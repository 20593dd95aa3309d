/* One row of a table, from CSV or JSON: which of its cells is the step, which the time, and which are tags. */
#pragma once

#include "format/table/columns.h"

enum cell_form { FORM_NUMBER, FORM_TEXT, FORM_LIST };

struct row_cell {
    struct column *column;
    enum cell_form form;
    double value;
    struct bytes text;
};

struct row {
    VEC(struct row_cell) cells;
    const struct name *lane; /* if not NULL, its steps are counted apart from those of other rows */
};

enum { ROW_LABELS = 8 };

/* The cells that are more than tags; each may be NULL. */
struct row_parts {
    const struct row_cell *step, *epoch, *plan;
    const struct row_cell *metric, *value; /* both or neither */
    const struct row_cell *phase;
    const struct row_cell *first_tag;
    const struct row_cell *labels[ROW_LABELS]; /* which may divide the rows: text, or the number of a seed or a fold */
    size_t label_count;
    double wall_time;
    bool has_bad_step, has_named_step; /* the latter: with a word such as best */
    bool is_total;                     /* as a spreadsheet adds under a table */
    bool has_metric, has_only_metrics;
    uint64_t hparams_hash; /* a hash of the values of COLUMN_HPARAM */
};

/* With `uses_epochs`, a step column is only a tag. */
void row_take_apart(const struct row *row, bool uses_epochs, struct row_parts *out);
/* Whether a cell is a number to chart, if it is not what gives the step. */
bool row_cell_is_tag(const struct row_cell *cell);
/* Whether it holds numbers in a form that is not read, as a list or "12 ms" does. */
bool row_cell_looks_like_data(const struct row_cell *cell);
/* The numbers in a step such as "10/438". */
bool row_cell_fraction(const struct row_cell *cell, double *count, double *total);
