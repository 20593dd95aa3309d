/* A map whose values are lists of pointers. Get a list with map_get. */
#pragma once

#include "base/map.h"
#include "base/vec.h"

typedef VEC(void *) pointer_list;

/* Does nothing if the item is already the last of its list. */
void list_map_add(struct map *m, uint64_t key, void *item);
void list_map_free(struct map *m);
