/* Divides runs into the parts of the tree: what is running and what broke come first, and false starts last. */
#pragma once

#include "query/runs/run_table.h"

enum run_part { RUNS_RUNNING, RUNS_BROKEN, RUNS_OTHER, RUNS_BRIEF, RUN_PARTS };
/* A brief run has fewer. */
enum { BRIEF_STEPS = 10 };

/* A zeroed one is empty. */
struct run_parts {
    run_list runs;                /* part by part, each in the order given */
    size_t starts[RUN_PARTS + 1]; /* where each part begins */
};

/* Returns whether the result differs from the last. `now` is Unix time. */
bool run_parts_divide(struct run_parts *p, const struct run *const *runs, size_t count, double now);
