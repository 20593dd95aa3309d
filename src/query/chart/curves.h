/* Chooses the curves of a chart: which runs and tags, grouped, paired or against which tag. */
#pragma once

#include "query/chart/plot.h"
#include "query/runs/grouping.h"
#include "query/runs/run_looks.h"

struct curve_choice {
    const struct run *const *runs;
    size_t run_count;
    const struct name *const *tags; /* the first is the main one */
    size_t tag_count;
    const struct run *focus;         /* may be NULL */
    const struct grouping *grouping; /* may be NULL */
    size_t most;                     /* curves */
    const struct run_looks *looks;
    const struct run *baseline; /* may be NULL */
};

/* Fills the plot, whose settings must be set, with curves and with the legend's key to line styles. Series that have to
 * be computed are worked on until the clock_steady deadline. */
void curves_choose(struct plot *plot, const struct curve_choice *choice, double deadline);
