/* Reads the graphs in a file or a record. Whatever is readable is kept: all of these leave the first thing that went
 * wrong in *err, which is otherwise empty, and return whether they added any graph. */
#pragma once

#include "data/graph_def.h"
#include "io/source.h"

enum graph_wrapper { WRAPPER_NONE, WRAPPER_META_GRAPH, WRAPPER_SAVED_MODEL, WRAPPER_TRACE };

bool graphs_from_bytes(struct bytes bytes, enum graph_wrapper wrapper, graph_defs *out, struct error *err);
/* Any graph file, binary or text. The large tensors of a binary one are left in it. */
bool graphs_from_source(struct source *source, graph_defs *out, struct error *err);
