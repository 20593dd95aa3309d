/* Writers that take turns, such as workers that log their episodes at one shared step count, as a single line. */
#pragma once

#include "model/series.h"

/* Whether a series has several lines, which hardly ever share a step. */
bool turns_are_taken(const struct series *s);

/* How much of a line has been merged. */
struct merged_mark {
    uint64_t version, serial; /* the latter of the link before its last */
    size_t links;
    int64_t last_link_step; /* the first of its last link */
};

/* A zeroed one is empty. */
struct merged_series {
    struct series *series;
    VEC(struct merged_mark) marks;
};

/* Catches up with the current points of all the lines, in the order of their steps. */
void turns_merge(struct merged_series *m, const struct series *s);
void merged_series_free(struct merged_series *m);
