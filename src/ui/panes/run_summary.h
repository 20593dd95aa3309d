/* The selected run in a few lines, for the space under a short tree. */
#pragma once

#include "ui/ui_state.h"
#include "ui/widget/doc.h"

/* A zeroed one is empty. */
struct run_summary {
    struct doc doc;
    uint64_t written_for;
};

/* `a` is within a box, and its first row becomes a rule across that box. */
void run_summary_draw(struct run_summary *s, const struct ui_state *ui, struct area a);
