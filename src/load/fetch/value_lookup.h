/* Finds where the value of a graph's tensor is kept: in the graph, or in the checkpoint that goes with it. */
#pragma once

#include "load/fetch/value.h"

#define ONLY_TENSORFLOW_IS_COMPUTED "tftop computes values only in TensorFlow's graphs"

/* An op or a tensor, and where to look. */
struct value_query {
    const struct graph *graph;
    const struct name *file;      /* that the graph is from */
    const struct name *elsewhere; /* see checkpoint_elsewhere; may be NULL */
    struct item item;             /* an op means its output 0 */
    const struct name *host;      /* of the file; NULL for this machine */
};

/* Blocks. */
void value_find(struct value *v, const struct value_query *q);
/* Opens the graph's checkpoint as `v->checkpoint`, or gives the value an obstacle. */
bool value_open_checkpoint(struct value *v, const struct value_query *q);

/* For going through many variables of a graph, whose checkpoint is open. Returns about how many nodes and entries it
 * had to search. */
size_t value_find_variable(struct value *v, const struct graph *g, const struct weights *w,
                           const struct node *variable);
