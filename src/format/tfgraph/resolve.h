/* Turns the names in TensorFlow's graphs into positions, and gives each node its signature, traits and outputs. */
#pragma once

#include "data/graph_def.h"

/* Graphs that are past the limits for one file are dropped, with an error. */
void resolve_graphs(graph_defs *graphs, struct error *err);
