/* The columns of the list of variables: what each shows, how it sorts, and which of them fit. */
#pragma once

#include "base/human.h"
#include "draw/pen.h"
#include "ui/variables/weight_figures.h"

/* From left to right. */
enum variable_column {
    VARIABLE_PATH,
    VARIABLE_NAME,
    VARIABLE_DTYPE,
    VARIABLE_SHAPE,
    VARIABLE_PARAMETERS,
    VARIABLE_BYTES,
    VARIABLE_MIN,
    VARIABLE_MAX,
    VARIABLE_NORM,
    VARIABLE_MOVED,
    VARIABLE_COLUMNS,
};

struct variable_row {
    const struct weights_entry *entry; /* NULL for a module */
    struct weight_figures figures;
};

struct variable_columns {
    enum variable_column sort; /* VARIABLE_PATH for none */
    bool reversed;
    int needed[VARIABLE_COLUMNS]; /* by the widest cell so far, so that scrolling seldom moves the columns */
    int width[VARIABLE_COLUMNS];  /* 0 if there is no room */
    int x[VARIABLE_COLUMNS];
};

/* Makes room for a row that is about to be drawn. */
void variable_columns_admit(struct variable_columns *c, const struct variable_row *row, int path_width);
/* Chooses the columns that fit, and draws their headings. */
void variable_columns_head(struct variable_columns *c, struct area row);
/* Draws the cells and any mark, and returns the room for the path. */
struct area variable_columns_draw(const struct variable_columns *c, struct area area, const struct variable_row *row,
                                  struct regex *search);
/* NaN, Inf or a warning of damage; empty if nothing is known to be wrong. */
const char *variable_mark(const struct weight_figures *f);
/* As a percentage, or else why there is none. */
struct label variable_movement(const struct weight_figures *f);

/* Goes round the columns that can be sorted, and then back to none. */
void variable_columns_sort_next(struct variable_columns *c);
/* For a click on a heading. */
void variable_columns_sort_at(struct variable_columns *c, int x);
/* Lower comes first; NaN if the tensor has no such figure. */
double variable_sort_key(const struct variable_columns *c, const struct weight_figures *f);
