/* Graphs to compare, and comparing them without files. */
#pragma once

#include "base/buffer.h"
#include "graph/compare/compare.h"

/* How to write the graph that a recipe stands for. A zeroed one numbers its nodes from 0. */
struct variant {
    unsigned first_number;
    unsigned
        stride; /* if odd and above 1, scrambles the numbers of all but the inputs and outputs, whose order matters */
    bool is_reversed;    /* in the file */
    bool has_cycles;     /* inputs may be later nodes */
    bool has_odd_op_out; /* the last node has an op that no other has */
};

/* Any bytes are a recipe: three for each node, up to 256 nodes. */
struct graph *graph_from_recipe(struct bytes recipe, struct variant variant);
/* A GraphDef, or a MetaGraphDef if it starts with `meta_`, in the text format. */
struct graph *graph_from_text(const char *text);
/* Variables have no values. */
void compare_in_memory(struct differences *out, const struct graph *a, const struct graph *b);
