/* Finds the sources that lie in one job's directory, and those that name one another. */
#pragma once

#include "model/jobs/pairs.h"

/* Also sets each source's `job_directory`. */
void pair_by_place(const source_list *sources, struct pairs *out);

/* Whether `s` says that it writes to a directory beside the other's, which is then another job's. */
bool source_names_neighbour_of(const struct job_source *s, const struct job_source *other);
