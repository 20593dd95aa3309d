/* What the features of many Examples are like. One thread uses them at a time; a zeroed struct is empty. */
#pragma once

#include "base/name.h"
#include "format/example/example.h"

/* Features beyond this count, or with longer names, are left out. */
enum { LIMIT_STATS_FEATURES = 10000, LIMIT_STATS_NAME_BYTES = 1024 };

struct feature_tally {
    const struct name *name;
    bool is_sequence;
    enum feature_type type; /* the first that it had */
    bool mixed;             /* it had another too */
    bool nonfinite;
    uint64_t present;           /* in this many Examples */
    uint64_t shortest, longest; /* in values, or steps */
    /* Of the finite values of its type, or for bytes of their sizes. */
    bool has_range;
    struct number low, high;

    uint64_t last_example;
};

typedef VEC(struct feature_tally) tally_list;

struct feature_stats {
    uint64_t examples;
    bool incomplete;
    struct map names, tallies[2]; /* of plain features, and of sequences */
};

/* Takes the features as example_parse gives them. */
void feature_stats_add(struct feature_stats *stats, const feature_set *features);
/* Replaces the contents of `out`, in the order of example_sort. */
void feature_stats_list(const struct feature_stats *stats, tally_list *out);
void feature_stats_free(struct feature_stats *stats);
