/* Finds the row for an op in a table whose rows each cover several ops. */
#pragma once

#include "base/name.h"

/* Maps each of the space-separated op names to the row. */
static inline void op_index_add(struct map *index, const char *ops, const void *row)
{
    for (struct bytes rest = bytes_of(ops); rest.len;)
        map_put_const(index, map_key(name_intern(bytes_cut(&rest, ' '))), row);
}
