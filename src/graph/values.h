/* Where a graph's tensors have their values stored, and what is needed to compute the others. Functions that do not
 * take the model may be called from any thread. */
#pragma once

#include "graph/graph.h"
#include "model/graph_source.h"

/* Where the graph's own restore op finds a variable. */
struct saved_as {
    struct bytes key;
    struct bytes slice; /* which part of it, for a partition; otherwise empty */
};

/* False if no restore op assigns to it. */
bool variable_saved_as(const struct graph *g, const struct node *variable, struct saved_as *out);

/* What the name of a partitioned variable's first part adds to that of the whole. */
#define FIRST_PARTITION "/part_0"

/* The first part of the partitioned variable that the node puts together; NULL if it does no such thing. */
const struct node *node_first_partition(const struct node *n);

/* One tag that a summary op writes. */
struct summary {
    const struct node *op;
    const struct output *tensor; /* that it logs */
    const struct name *tag;
    enum series_kind kind; /* KIND_OTHER for a whole tensor, whose plugin decides */
    bool is_whole;         /* the tag holds all of the tensor, not one element or a digest */
};

typedef VEC(struct summary) summary_list;

/* Appends the summaries that log the tensor, a copy of it or its cast to floats; all of the graph's if it is NULL. */
void graph_summaries(const struct graph *g, const struct output *tensor, summary_list *out);
/* Appends those of a summary op, or else those that log the tensor or the op's output 0. */
void item_summaries(const struct graph *g, struct item item, summary_list *out);
/* The tensor that a summary op logs; NULL for any other node. */
const struct output *node_logged(const struct node *n);
/* The run in which to look for the summaries of a graph in the directory `run`: that one, or, if it has no logs and
 * no other has graphs, the one written last. NULL if there is none. Main thread only. */
const struct run *graph_logging_run(const struct model *m, const graph_sources *graphs, const struct name *run);
/* NULL if the run, which may be NULL, has nothing under the tag. Main thread only. */
const struct series *summary_series(const struct summary *s, const struct run *run);

struct needs {
    VEC(const struct output *) feeds; /* placeholders, and arguments of a function, in natural order */
    const struct node *pipeline;      /* an op that takes data from an iterator or a queue; may be NULL */
};

/* What must be supplied to run the op. Free `feeds`. */
struct needs node_needs(const struct node *n);
