/* What a MetaGraph says about its graph: op definitions, signatures, and which variables are trained. */
#pragma once

#include "format/tfgraph/graph_parts.h"

/* `message` is one that a field of MetaGraph holds, other than the graph itself. */
void meta_graph_take(struct graph_def *graph, struct converter *c, const ProtobufCMessage *message,
                     struct arena *scratch);
