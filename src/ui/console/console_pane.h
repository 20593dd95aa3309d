/* What the selected run printed, under a chart and tied to its cursor. It shows unasked for a run that has failed or
 * has no curves. */
#pragma once

#include "ui/view.h"

/* Draw it after the chart. */
struct pane *console_pane_create(struct ui_state *ui, struct pane *chart);
/* Gives the pane its share of the area, if it is shown; all of it unless `shares`. */
void console_pane_place(struct pane *p, struct area *a, bool shares);
/* Handles the keys that open the view's console, and give it the focus. */
bool console_pane_act_on_view(struct view *v, int index, enum action action);
