/* Paints precision against recall for several runs, and their figures at one threshold. */
#pragma once

#include "draw/axes.h"
#include "format/tfevents/pr_curve.h"
#include "ui/media/viewer.h"

struct pr_line {
    const struct run *run;
    const struct cached_entry *cached; /* holds a pr_curve; NULL while it is being read */
};

struct pr_chart {
    struct pr_line lines[MOST_PEERS];
    size_t len, selected;
    double threshold;
    int zoom; /* each level halves both axes, around the selected run's point at the threshold */

    /* Set by drawing. */
    struct area inside;
    struct scale recall, precision;
};

/* NULL if it is not read yet or has failed. */
const struct pr_curve *pr_line_curve(const struct pr_line *line);
void pr_chart_draw(struct pr_chart *c, struct area a);
/* The threshold of the selected run's point that is nearest to a place on the canvas. */
double pr_chart_threshold_at(const struct pr_chart *c, int x, int y);
