/* The Runs view: a table of the runs, over a chart of the selected metric. */
#pragma once

#include "ui/ui_state.h"
#include "ui/view.h"

void runs_view_build(struct view *v, struct ui_state *ui);
