/* A precision-recall curve. */
#pragma once

#include "base/arena.h"
#include "data/logged_value.h"

struct pr_point {
    double threshold;
    double true_positives, false_positives, true_negatives, false_negatives;
    double precision, recall;
};

struct pr_curve {
    const struct pr_point *points; /* at evenly spaced thresholds from 0 to 1 */
    size_t len;                    /* at least 1 */
    size_t drawn;                  /* the later points predict nothing positive, so their precision means nothing */
    double average_precision;      /* the precisions, each weighted by the recall that it adds */
};

/* The result lives in the arena and borrows nothing from the value. */
bool pr_curve_from_value(const struct logged_value *value, struct arena *arena, struct pr_curve *out,
                         struct error *err);
/* The position of the point whose threshold is nearest. */
size_t pr_curve_find(const struct pr_curve *curve, double threshold);
