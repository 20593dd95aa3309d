/* What the features of many Examples are like. One thread uses a census at a time; a zeroed one is empty. */
#pragma once

#include "base/name.h"
#include "format/example.h"

/* Features past the first so many, or with longer names, are left out of the census. */
enum { LIMIT_CENSUS_FEATURES = 10000, LIMIT_CENSUS_NAME_BYTES = 1024 };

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

struct census {
    uint64_t examples;
    bool incomplete;
    struct map names, tallies[2]; /* of plain features, and of sequences */
};

/* Takes the features as example_parse gives them. */
void census_add(struct census *c, const feature_set *features);
/* Replaces the contents of `out`, in the order of example_sort. */
void census_list(const struct census *c, tally_list *out);
void census_free(struct census *c);
