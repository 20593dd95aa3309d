/* The weights of a graph that embeds its variables' values (see graph_def_held), as a checkpoint. */
#pragma once

#include "format/weights_format.h"

/* For the `weights` of any format whose `graph` has such variables. */
extern const struct weights_format held_weights_format;

/* The `fault` of a sparse tensor, which does not count as damage. */
extern const char held_sparse_fault[];

/* Opens a tensor of the graph in that file, which is in memory or has a `storage`. NULL on failure, with an error that
 * names the file. Close it with weights_close. */
struct weights_reader *held_tensor_open(const struct tensor *t, const char *graph_path, struct error *err);
