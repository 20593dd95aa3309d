/* What PyTorch's exporters leave in a model: the modules that its nodes come from, and constants that they folded. */
#pragma once

#include "format/onnx/importer.h"

/* For a node_def's `scoped_name`; NULL if the node does not say. */
const struct name *export_scoped_name(const Pb__OnnxNode *m, const struct name *own);
/* The same for a node that a later pass has made, from the name of a weight that it takes. */
const struct name *export_name_by_weight(const struct name *weight, const struct name *own);
/* Whether an initializer that this op takes is a mask, a table of positions or the like, and no weight. */
bool export_is_folded(const struct node_def *initializer, const struct name *op);
