/* A series charted against another tag instead of steps: a copy whose points have that tag's value in place of their
 * wall time. Get one through computed_series.h. */
#pragma once

#include "model/series.h"

/* A zeroed one is empty. */
struct against_tag {
    struct series *series;  /* NULL until it has a point */
    struct chain_mark y, x; /* how far each input has been read */
};

/* Brings the copy of y up to date. Each point gets x's value at its step, interpolated; points outside x's steps are
 * left out. If x is NULL, the copy's steps number the points from 1. False if the clock_steady deadline cut it
 * short. */
bool against_tag_update(struct against_tag *r, const struct series *y, const struct series *x, double deadline);
void against_tag_free(struct against_tag *r);
