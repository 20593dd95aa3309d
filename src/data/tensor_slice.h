/* A part of a tensor, chosen as in NumPy: [0,:4], [...,-1], [::2]. It reads only its own elements. */
#pragma once

#include "base/arena.h"
#include "data/tensor.h"

/* Where the index expression at the end of a name starts; the name's length if there is none. */
size_t tensor_slice_start(struct bytes name);
/* `text` has its brackets. The result lives in the arena, and borrows what `whole` does. */
bool tensor_slice(const struct tensor *whole, const char *text, struct arena *arena, struct tensor *out,
                  struct error *err);
