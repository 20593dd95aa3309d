/* Decodes a logged precision-recall curve. */
#pragma once

#include "data/pr_curve.h"
#include "format/tfevents/summary.h"

/* The result lives in the arena and borrows nothing from the value. */
bool pr_curve_from_value(const struct logged_value *value, struct arena *arena, struct pr_curve *out,
                         struct error *err);
