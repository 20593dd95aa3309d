/* Finds values that stand far apart from those just before them. */
#pragma once

#include "model/chain.h"

/* A spike is more than SPIKE_DEVIATIONS standard deviations from the mean of the SPIKE_WINDOW points before it. */
enum { SPIKE_WINDOW = 32, SPIKE_DEVIATIONS = 6 };

enum spike_result { SPIKE_FOUND, SPIKE_NONE, SPIKE_UNFINISHED };

/* Looks beyond *index, and leaves there the spike, or where to go on from if the clock_steady deadline passed. */
enum spike_result spike_seek(const struct chain *chain, bool forward, double deadline, uint64_t *index);
