/* The ops of ONNX that mean something else in a later opset, though they take the same inputs and attributes. */
#pragma once

#include "graph/graph.h"

/* For two nodes of one op. */
bool op_meaning_differs(const struct node *a, const struct node *b);
