/* Series derived from a run's logged series. The run owns them. Each is created on the first request, and later
 * requests process only the new points.
 *
 * A result is valid until the model changes or computed_series_sweep is called. */
#pragma once

#include "model/model.h"

/* The lines of a series with several writers, as one line in the order of their steps. */
const struct series *computed_merged(const struct series *s);
/* A copy of y whose times are x's values; see against_tag.h. NULL if no point lies within x's steps. If the
 * clock_steady deadline passes first, the copy is partial and *unfinished is set. */
const struct series *computed_against(const struct series *y, const struct series *x, double deadline,
                                      bool *unfinished);
/* As computed_against, for a copy whose steps number its points from 1. */
const struct series *computed_numbered(const struct series *y, double deadline, bool *unfinished);

/* Frees the computed series that have not been requested since before the previous two sweeps. */
void computed_series_sweep(const struct model *m);

/* Internal to the model. */
struct computed_set *computed_set_create(void);
void computed_set_free(struct computed_set *set);
