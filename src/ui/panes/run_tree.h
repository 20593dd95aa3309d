/* The pane that lists the runs, with the selected one's summary under them. One serves every view. */
#pragma once

#include "ui/ui_state.h"

struct pane *run_tree_of(struct ui_state *ui);
/* Gives the tree its share off the left of an area: none on a narrow screen, unless it has the focus. */
void run_tree_place(struct pane *tree, struct area *a, bool has_focus);
