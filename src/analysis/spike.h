/* How far a value lies from the value predicted by the points just before it, and which values are spikes.
 * man/charts.roff has the rules. */
#pragma once

#include "model/chain.h"

enum { SPIKE_WINDOW = 32, FEWEST_TO_EXPECT = 4 };
/* From this score on, a value is unusual. */
#define SPIKE_SCORE 6.0

/* A line through the finite values among SPIKE_WINDOW points. It is fitted by medians, so that an earlier spike does
 * not hide a later one. */
struct expectation {
    size_t count; /* of those values; with fewer than FEWEST_TO_EXPECT, the rest is not set */
    uint64_t end; /* the index of the point after them */
    double level, slope, deviation, mean_distance;
};

struct expectation expectation_before(const struct chain *chain, uint64_t end);
/* These two take the index of a point at or just after `end`. */
double expectation_value(const struct expectation *e, uint64_t index);
/* The distance from the expected value, in deviations; infinite for NaN and Inf. */
double expectation_score(const struct expectation *e, uint64_t index, double value);

enum spike_result { SPIKE_FOUND, SPIKE_NONE, SPIKE_UNFINISHED };

/* A spike is a finite value that is unusual, and that also lies SPIKE_SCORE standard deviations from the window's mean.
 * In plain noise about one value in 15,000 is unusual, and the second test rules those out.
 *
 * Searches from the point next to *index. Sets *index to the spike, or to where to resume if the clock_steady deadline
 * passed. A spike depends only on the points before it, so as a chain grows the search can resume from where it
 * ended. */
enum spike_result spike_seek(const struct chain *chain, bool forward, double deadline, uint64_t *index);
