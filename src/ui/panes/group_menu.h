/* The key that groups runs. */
#pragma once

#include "ui/ui_state.h"

/* Groups by the hyperparameter, if one is given, or else in the likeliest way. If runs are grouped already, offers
 * every way. */
void group_runs(struct ui_state *ui, const struct name *hparam);
