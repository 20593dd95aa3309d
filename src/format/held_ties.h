/* An exporter saves a language model's head as a transposed copy of the embedding that it is tied to. */
#pragma once

#include "data/graph_def.h"

/* Marks such copies as holding no parameters. It reads a few elements of each candidate from the graph's files. */
void held_find_ties(struct graph_def *g, const char *graph_path);
