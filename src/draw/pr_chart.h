/* Paints precision against recall for several runs, and their figures at one threshold. */
#pragma once

#include "data/pr_curve.h"
#include "draw/axes.h"
#include "model/model.h"

struct pr_line {
    const struct pr_curve *curve; /* NULL while it is being read, or if that failed */
    const char *error;            /* NULL unless it failed */
    int64_t step;
    const struct name *label;
    uint32_t colour;
};

struct pr_chart {
    const struct pr_line *lines;
    size_t len, selected;
    double threshold;
    int zoom; /* each level halves both axes, around the selected run's point at the threshold */

    /* Set by drawing. */
    struct area inside;
    struct scale recall, precision;
};

void pr_chart_draw(struct pr_chart *c, struct area a);
/* The threshold of the selected run's point that is nearest to a place on the canvas. */
double pr_chart_threshold_at(const struct pr_chart *c, int x, int y);
