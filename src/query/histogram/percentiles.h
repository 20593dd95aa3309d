/* The arithmetic of one histogram: its percentiles, and its counts in even bins. */
#pragma once

#include "data/histogram.h"

/* The least value, the points half, one and one and a half standard deviations below a normal distribution's mean,
 * the median, and the same above it: TensorBoard's. */
enum { PERCENTILES = 9, MEDIAN = PERCENTILES / 2, HIGHEST = PERCENTILES - 1 };

struct percentiles {
    double finite;          /* the count in buckets whose edges are both finite */
    bool flawed;            /* there were values that are not */
    double at[PERCENTILES]; /* of the finite buckets; NaN if there are none */
};

struct percentiles percentiles_of(const struct histogram *h);

struct bins {
    double lo, hi; /* lo is below hi */
    double *counts;
    size_t len;
};

/* Shares the count among the bins that the bucket overlaps. What falls outside them, or is not finite, is left out. */
void bins_add(const struct bins *b, struct bucket bucket);
double bins_peak(const struct bins *b);
