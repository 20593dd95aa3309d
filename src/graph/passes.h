/* The steps of graph_link that have files of their own. */
#pragma once

#include "graph/graph.h"

/* Whether the graph may still go through the outputs of the node's signature; if so, counts that, and else warns. */
bool signature_afford(struct graph *g, const struct node *n);
/* Gives a node its outputs, with their types and stated shapes. On entry `output_count` is what the edges prove. */
void outputs_declare(struct graph *g, struct node *n);
/* Carries shapes across the ops that cannot change them, once edges are resolved. */
void outputs_share_shapes(struct body *body);
/* Finds the variables' checkpoint keys and which are trained, and counts parameters. */
void variables_survey(struct graph *g);
/* Marks plumbing, and fills `ports`. */
void ports_survey(struct graph *g);
