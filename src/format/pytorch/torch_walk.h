/* Finds the tensors and plain values in what a PyTorch file's pickle holds, and gives each its key. */
#pragma once

#include "format/pytorch/torch_tensor.h"

/* Adds the entries, with keys under `prefix`, which may be empty. Past a limit it keeps what it has, and sets *err. */
void torch_walk(struct weights *w, struct torch_storages *storages, struct pickled *root, const char *prefix,
                struct error *err);
