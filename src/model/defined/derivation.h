/* Works out one definition in one run, as far as its tags have got. Internal to the model. */
#pragma once

#include "data/definition.h"
#include "model/model.h"

/* A zeroed one has no points. */
struct derivation {
    struct series *series; /* NULL until the run has every name that it needs */
    struct term_state *terms;
    size_t term_count;
    int64_t step; /* of the latest round */
};

/* Reads only the new points, unless earlier ones have changed. Returns false if the clock_steady deadline came first.
 * The series may be left with no points. */
bool derivation_update(struct derivation *d, const struct definition *definition, struct run *run, double deadline);
void derivation_free(struct derivation *d);
