/* Where a run was started again. */
#pragma once

#include "analysis/x_axis.h"

enum { MOST_RESTARTS = 64 };

struct restarts {
    double at[MOST_RESTARTS];
    size_t count;
};

/* Finds the points that come from a different file than the point before, or have a lower step. */
void restarts_find(struct restarts *out, struct x_axis axis, const struct chain *all);
