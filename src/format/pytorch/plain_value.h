/* Values that lie in the pickle itself, as tensors in memory. */
#pragma once

#include "format/pytorch/torch_tensor.h"

/* A number or a text is a scalar, and a sequence of numbers or of texts is a vector. False for anything else.
 * Checkpoints hold hyperparameters, so secrets are masked. */
bool plain_value_read(struct bytes key, const struct pickled *v, struct arena *arena, struct found_tensor *out);
/* False for anything but a NumPy array or scalar of little-endian numbers. */
bool numpy_value_read(const struct pickled *v, struct arena *arena, struct found_tensor *out);
