/* A short notation for graphs, for the tests of shapes and their fuzzer. tests/data/graphs/shapes.txt describes it. */
#pragma once

#include "graph/graph.h"

/* Appends the graph to `defs`. False if it is not one. */
bool sketch_read(struct bytes sketch, graph_defs *defs, struct error *err);
/* Cuts off what comes before the first blank line. */
struct bytes sketch_next(struct bytes *rest);
