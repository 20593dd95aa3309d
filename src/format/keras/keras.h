/* The model description that Keras logs, as a graph with a node for each layer. */
#pragma once

#include "data/graph_def.h"

bool graphs_from_keras(struct bytes json, graph_defs *out, struct error *err);
