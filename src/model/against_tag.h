/* A series against another tag instead of steps: a copy of it whose points hold that tag's value as their time.
 * Ask for one through computed_series.h. */
#pragma once

#include "model/series.h"

/* A zeroed one is empty. */
struct against_tag {
    struct series *series;  /* NULL until it has a point */
    struct chain_mark y, x; /* the points that have been used */
};

/* Catches up. Each point gets x's value at its step, interpolated; points outside x's steps are left out. False if it
 * stopped early for the clock_steady deadline. If x is NULL, the copy has the points' numbers, from 1, as its steps. */
bool against_tag_update(struct against_tag *r, const struct series *y, const struct series *x, double deadline);
void against_tag_free(struct against_tag *r);
