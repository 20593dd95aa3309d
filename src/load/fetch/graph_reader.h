/* Reads and links the graphs at a source. It blocks, and any thread may call it. */
#pragma once

#include "data/fixed_shape.h"
#include "graph/graph.h"
#include "model/graph_source.h"

/* A SavedModel or a trace may hold several graphs; the first is the main one. */
typedef VEC(struct graph *) graph_set;

/* Returns whether there is any. *err names the file and the first thing that went wrong, and is otherwise empty. */
bool graph_set_read(graph_set *out, const struct graph_source *source, struct error *err);
/* For a graph whose importer works out its shapes: a new one whose inputs have these. NULL for any other graph. */
struct graph *graph_read_again(const struct graph *g, const fixed_shapes *shapes);
void graph_set_free(graph_set *set);
/* A few words that distinguish a graph from the others of its run. `set` is NULL if the source has not been read. */
void graph_describe(struct buffer *out, const struct graph_source *source, const graph_set *set, size_t member);

/* Whether any of the model's files is in a format whose tensors may be quantized. */
bool assets_may_be_quantized(const struct model *m);
