/* Makes unique names for things that have the same name in a file. */
#pragma once

#include "base/arena.h"
#include "base/name.h"

/* The name or, if `taken` has it, the next free one of name#2, name#3 and so on. Adds the result to `taken`, which
 * starts zeroed and keeps its entries in `arena`. */
const struct name *distinct_name(struct map *taken, struct arena *arena, const struct name *name);
