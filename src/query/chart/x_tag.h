/* A series against another tag instead of steps: a copy of it whose points hold that tag's value as their time. */
#pragma once

#include "model/series.h"

/* How much of a chain has been used, in a way that shows whether that part has changed since. */
struct chain_mark {
    size_t links;
    uint64_t serial;
};

/* A zeroed one is empty. */
struct x_tag_series {
    struct series *series; /* NULL until it has a point */
    struct chain_mark y, x;
    uint64_t done; /* points of y */
    struct point last_y, last_x;
    uint64_t last_x_at;
};

/* Catches up. Each point gets x's value at its step, interpolated; points outside x's steps are left out. False if it
 * stopped early for the clock_steady deadline. If x is NULL, the copy has the points' numbers, from 1, as its steps. */
bool x_tag_series_update(struct x_tag_series *r, const struct series *y, const struct series *x, double deadline);
void x_tag_series_free(struct x_tag_series *r);
