/* Any number of histograms in a row, in bounded memory. Neighbours are folded into slices, each of which keeps their
 * extremes, so that one wild step stays visible. One thread uses a history at a time; a zeroed one is empty. */
#pragma once

#include "base/vec.h"
#include "query/histogram/percentiles.h"

#include <stdbool.h>
#include <stdint.h>

enum { SLICE_BINS = 256, MOST_SLICES = 1024 };

/* Percentiles over several histograms: the lowest of those below the median, the mean of the medians, and the highest
 * of those above. */
struct envelope {
    uint64_t count; /* of the histograms that had finite values; if 0, the percentiles are unset */
    double percentiles[PERCENTILES];
};

void envelope_join(struct envelope *e, const struct envelope *other);

struct slice {
    int64_t first_step, last_step;
    bool flawed; /* a histogram was unreadable or held values that are not finite */
    struct envelope envelope;
    /* The sum of each histogram's shares of its values. The width is a power of two and the origin a multiple of it,
     * so that widening the bins blurs nothing. */
    double origin, width;
    double shares[SLICE_BINS];
};

struct histogram_history {
    VEC(struct slice) slices;
    unsigned folds; /* each slice but the last holds two to this power of the histograms */
    uint64_t count, unreadable;
};

/* `h` is NULL for a histogram that could not be read. */
void histogram_history_add(struct histogram_history *history, int64_t step, const struct histogram *h);
struct histogram_history histogram_history_copy(const struct histogram_history *history);
void histogram_history_free(struct histogram_history *history);

void slice_rebin(const struct slice *s, const struct bins *into);
