/* The rows of the tree of runs, and how each looks. */
#pragma once

#include "query/runs/run_parts.h"
#include "text/outline.h"
#include "ui/ui_state.h"

struct run_rows {
    const struct ui_state *ui;
    struct run_parts parts; /* the rows' items are its runs */
    struct outline outline;
    VEC(uint16_t) widths; /* of each row's full label, with its indent */
    int widest, step_width;
    uint64_t last_step; /* of any run, which sets the format of all */
    uint64_t built_for, divided_for;
};

void run_rows_init(struct run_rows *r, const struct ui_state *ui);
/* For each frame. */
void run_rows_sync(struct run_rows *r);
/* After a folder has been opened or closed. */
void run_rows_build(struct run_rows *r);
/* The position of a listed run among `parts.runs`. */
size_t run_rows_item(const struct run_rows *r, const struct run *run);

/* The width in which the first rows say all that they have to, but for their steps. */
int run_rows_width(const struct run_rows *r);
void run_rows_draw(const struct run_rows *r, size_t index, struct area row, bool with_steps);
