/* The range, mean, spread and histogram of a tensor's elements, in constant memory. Any thread. */
#pragma once

#include "data/tensor.h"

#include <stdatomic.h>

enum { STATS_BINS = 48, HISTOGRAM_ROWS = 4 };

/* A complex number counts as its magnitude, and a string as its length. */
struct tensor_stats {
    uint64_t finite, nan, infinite, zero;
    /* The rest is over the finite elements. */
    struct number min, max;
    double mean, deviation;
    double norm;               /* Euclidean */
    uint64_t bins[STATS_BINS]; /* of equal width from min to max; for integers, of a whole number of them */
    size_t bin_count;          /* 0 if the elements are all the same */
    const char *measure;       /* "magnitudes" or "lengths"; NULL for the elements themselves */
};

/* Reads the stored elements twice, and never the ones that only repeat the last. `cancelled` may be NULL. */
bool tensor_stats_compute(struct tensor_stats *out, const struct tensor *t, const atomic_bool *cancelled,
                          struct error *err);
/* The same without the deviation and the histogram, in one pass. */
bool tensor_stats_range(struct tensor_stats *out, const struct tensor *t, const atomic_bool *cancelled,
                        struct error *err);

struct stat_text {
    const char *label;
    char text[NUMBER_TEXT_MAX + 8];
    bool alarming;
};

enum { MOST_STAT_TEXTS = 7 };

/* The figures for people. Returns how many there are. */
size_t tensor_stats_describe(const struct tensor_stats *s, struct stat_text out[MOST_STAT_TEXTS]);
/* HISTOGRAM_ROWS lines of bars, then one of labels; nothing for under four elements, or equal ones. No bar that
 * holds any looks empty. */
void tensor_stats_draw(struct buffer *out, const struct tensor_stats *s, int width);
