/* The steps of graph_link that have files of their own. */
#pragma once

#include "model/graph.h"

/* Gives a node its outputs, with their types and stated shapes. On entry `output_count` is what the edges prove. */
void outputs_declare(struct graph *g, struct node *n);
/* Carries shapes across the ops that cannot change them, once edges are resolved. */
void outputs_share_shapes(struct body *body);
/* Finds the variables' checkpoint keys and which are trained, and counts parameters. */
void variables_survey(struct graph *g);
/* Marks plumbing, and fills `ports`. */
void ports_survey(struct graph *g);
