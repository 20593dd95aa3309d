/* The order in which to visit a body's nodes. */
#pragma once

#include "graph/graph.h"

/* Each node comes after those whose tensors it takes, but for edges that close a cycle. Those of a loop are the ones
 * from NextIteration. The list has every node once, and lives in the arena. */
const struct node **body_order(const struct body *body, struct arena *arena);
/* For an op that pops from a stack, the one tensor that is pushed on it; otherwise NULL. It comes first in the order.
 */
const struct output *tensor_pushed_for(const struct node *pop);
