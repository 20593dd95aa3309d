/* The lines of several writers as one, for workers that log their episodes at one shared step count. Ask for one
 * through computed_series.h. */
#pragma once

#include "model/series.h"

/* Whether a series has several lines, which hardly ever share a step. */
bool series_lines_interleave(const struct series *s);

/* A zeroed one is empty. */
struct merged_lines {
    struct series *series;
    VEC(struct chain_mark) marks; /* how much of each line has been merged */
};

/* Catches up with the current points of all the lines, in the order of their steps. */
void merged_lines_update(struct merged_lines *m, const struct series *s);
void merged_lines_free(struct merged_lines *m);
