/* Gives a graph's inputs the shapes that the user wants. */
#pragma once

#include "data/fixed_shape.h"
#include "graph/graph.h"

/* Reads INPUT=SIZES, as in input_ids=1,128. False if there is no such input, or the sizes do not fit it. */
bool fixed_shape_read(struct fixed_shape *out, const struct graph *g, const char *text, struct error *err);
/* Before the definition is linked. A size that the file names, such as `sequence`, is fixed wherever it appears. */
void fixed_shapes_apply(const fixed_shapes *shapes, struct graph_def *def);
