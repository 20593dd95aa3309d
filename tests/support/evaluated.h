/* Computes one tensor of a small graph, with ones for its inputs and weights, under tight limits. */
#pragma once

#include "graph/graph.h"

enum evaluated { EVALUATED_FINE, EVALUATED_REFUSED, EVALUATED_STOPPED };

/* Appends the shape, the first elements, a semicolon and any culprit; or else why there is no value. */
enum evaluated evaluate_with_ones(const struct graph *g, const struct output *target, bool rehearses,
                                  struct buffer *out);
