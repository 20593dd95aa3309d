/* Merges the lines of several writers into one, for workers that log their episodes against a shared step counter. Get
 * one through computed_series.h. */
#pragma once

#include "model/series.h"

/* Whether a series has several lines, which hardly ever share a step. */
bool series_lines_interleave(const struct series *s);

/* A zeroed one is empty. */
struct merged_lines {
    struct series *series;
    VEC(struct chain_mark) marks; /* how much of each line has been merged */
};

/* Merges the lines' new current points, in step order. */
void merged_lines_update(struct merged_lines *m, const struct series *s);
void merged_lines_free(struct merged_lines *m);
