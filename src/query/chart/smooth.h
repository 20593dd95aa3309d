/* TensorBoard's smoothing: an exponential moving average, corrected for its start, that skips NaN and Inf. */
#pragma once

#include "model/chain.h"
#include <math.h>

struct average {
    double sum;
    double decay; /* the weight to the power of the number of values so far */
    double seen;  /* that number, while the weight is still easing in; else infinite */
};

#define AVERAGE_START ((struct average){0, 1, INFINITY})
/* The weight starts at 0, and grows so that the lag is never more than a twentieth of the way so far. */
#define EASED_AVERAGE_START ((struct average){0, 0, 0})

/* Replaces the values with their smoothed ones. */
void smooth_values(struct average *state, double weight, double *values, size_t count);

struct smoothed_block {
    uint64_t serial;
    struct average before, after;
    double first, last, min, max, sum;
};

/* A chain's smoothed values, summed up block by block so that charts need not smooth again. A zeroed one is empty. */
struct smoothing {
    double weight;
    bool eases_in;                     /* set by the caller, who empties `blocks` if it changes */
    VEC(struct smoothed_block) blocks; /* for the chain's first links */
};

/* Catches up with the chain, stopping early once the clock_steady deadline passes. Returns whether it is complete. */
bool smoothing_update(struct smoothing *s, const struct chain *chain, double weight, double deadline);
/* The smoothed value of a point, or NaN if smoothing has yet to reach it. */
double smoothing_at(const struct smoothing *s, const struct chain *chain, uint64_t index);

/* Whether the values jitter. A schedule or a counter does not, and smoothing would only draw it twice. */
bool smoothing_would_help(const struct chain *chain);
/* The largest usual weight whose lag is at most about 1% of a chart that has `points` across it. */
double smoothing_for_density(double points);
