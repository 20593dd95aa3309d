/* The key that groups runs. */
#pragma once

#include "ui/desk.h"

/* Groups by the hyperparameter, if one is given, or else in the likeliest way. If runs are grouped already, offers
 * every way. */
void group_runs(struct desk *desk, const struct name *hparam);
