/* The pane that has a row for each run, or group of runs. */
#pragma once

#include "query/runs/run_table.h"
#include "ui/scalars/scalars.h"
#include "ui/widget/menu.h"

enum { TOP_ROWS = 5 };

struct table_column {
    struct run_field field;
    int x, width; /* as last drawn; the width is 0 if it was out of sight */
};

struct table {
    struct pane pane;

    struct chart_subject subject;
    struct run_field metric; /* that the cursor is on, or else the first; FIELD_NONE if there is none */
    struct menu *metric_menu;

    struct run_table rows;
    struct list list;
    VEC(struct table_column) columns;
    size_t pinned;                 /* how many never scroll away */
    size_t column, first_column;   /* the cursor's, and the first that is drawn after the names */
    struct run_field cursor_field; /* by which the cursor keeps its place */
    int name_width;

    struct table_settings *settings;
    name_list hparams;

    uint64_t built_for, sorted_for, sought_for;
};

struct table *table_create(struct ui_state *ui);

/* Whether two fields have one column, whichever way they sort. */
static inline bool same_field(struct run_field a, struct run_field b)
{
    return a.kind == b.kind && a.name == b.name;
}

static inline const struct label_set *table_labels(const struct table *t)
{
    const struct run_selection *const runs = &t->pane.ui->runs;
    return runs->grouping.rule ? &runs->looks.groups : &runs->looks.runs;
}

/* In table_cells.c. */
void table_draw_rows(struct table *t, struct area a);

/* In effects_pane.c. It follows the table, which must be synced first. */
struct pane *effects_pane_create(struct table *t, struct pane *chart);
