/* How many tensors an op gives, and of what types and shapes. What the file does not settle stays unknown. */
#pragma once

#include "data/graph_def.h"

/* Counts one pass over the node's signature against the limit on effort. False, with a warning, past the limit. */
bool charge_signature(struct graph_def *g, const struct node_def *n);
/* Gives a node its outputs. On entry `output_count` is the least that the edges from it need. */
void node_outputs_declare(struct graph_def *g, struct node_def *n);
struct output_def argument_output(const struct arg_def *arg);
