/* Matches the tensors of two checkpoints, whose keys may be numbered, wrapped or named differently. */
#pragma once

#include "graph/compare/compare.h"

/* Reorders the lists, and starts the pairing. Returns how many pairs only their values showed to be one tensor. */
size_t pair_weights(struct pairing *p, weight_list lists[SIDES], struct tensor_source *source);
