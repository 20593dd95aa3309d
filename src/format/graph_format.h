/* What a format of graphs provides. An importer hands over definitions with their edges resolved and with each node's
 * traits and outputs, so that nothing after it needs to know the format.
 *
 * A format with ops of its own has a dialect, which needs a table in each of data/op_traits.c, graph/shapes/rule.c and
 * graph/layers/op_kinds.c. A format that embeds its variables (graph_def_held) is a checkpoint too:
 * format/held_weights.h. */
#pragma once

#include "data/graph_def.h"
#include "io/source.h"

/* Each function adds the graphs to `out`, which starts empty, the main one first, and returns whether there is any.
 * Whatever is readable is kept. *err gets the first thing that went wrong, without the file's name, and is otherwise
 * empty. Any thread may call them. */
struct graph_format {
    /* NULL if the format is only found in logs. */
    bool (*read_file)(struct source *source, graph_defs *out, struct error *err);
    /* NULL if it is never logged. The graphs borrow nothing from the bytes. */
    bool (*read_logged)(struct bytes bytes, graph_defs *out, struct error *err);
};

extern const struct graph_format tfgraph_format;       /* any of TensorFlow's graph files, or a logged GraphDef */
extern const struct graph_format tfgraph_meta_format;  /* a logged MetaGraphDef */
extern const struct graph_format tfgraph_trace_format; /* a logged trace of a tf.function */
extern const struct graph_format onnx_format;
extern const struct graph_format keras_format; /* a .keras file, or the JSON that Keras logs */
