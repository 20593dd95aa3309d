/* Compares two models, or two checkpoints, reading their weights a piece at a time. Both block, and any thread may
 * call them. */
#pragma once

#include "format/weights.h"
#include "graph/compare/compare.h"

struct compared_model {
    const struct graph *graph;
    const struct name *file;      /* that the graph is from */
    const struct name *elsewhere; /* see checkpoint_elsewhere; may be NULL */
    const struct name *host;      /* of the file; NULL for this machine */
};

void compare_models(struct differences *out, const struct compared_model models[SIDES]);
void compare_checkpoints(struct differences *out, const struct weights *const weights[SIDES]);
