/* Where a run was started again. */
#pragma once

#include "analysis/x_axis.h"

enum { MOST_RESTARTS = 64 };

struct restarts {
    double at[MOST_RESTARTS];
    size_t count;
};

/* The first points that come from another file than the point before, or at a lower step. */
void restarts_find(struct restarts *out, struct x_axis axis, const struct chain *all);
