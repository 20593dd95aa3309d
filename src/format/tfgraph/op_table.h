/* The signatures of TensorFlow's ops, from share/ops.txt, for files that carry none. */
#pragma once

#include "data/graph_def.h"

/* Adds to the graph's `ops` those that it uses, lacks and the table has. */
void op_table_complete(struct graph_def *graph);
