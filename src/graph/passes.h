/* The steps of graph_link that have files of their own. */
#pragma once

#include "graph/graph.h"

/* Finds the variables' checkpoint keys and which are trained, and counts parameters. */
void variables_survey(struct graph *g);
/* Marks plumbing, and fills `ports`. */
void ports_survey(struct graph *g);
/* Adds what follows from the ops to the stated shapes of tensors and ports. */
void shapes_infer(struct graph *g);

/* What a node receives from the graph's inputs: nothing, only shapes, or data. */
enum reach { REACH_NONE, REACH_SHAPE, REACH_DATA };

/* For each node, whether it is likely to give a result of the model. `reach` is NULL if nothing comes from outside.
 * Free the list. */
bool *results_judge(const struct body *top, const enum reach *reach);
