#include "base/list_map.h"

void list_map_add(struct map *m, uint64_t key, void *item)
{
    if (!map_get(m, key))
        map_put(m, key, xcalloc(1, sizeof(pointer_list)));
    pointer_list *const list = map_get(m, key);
    if (!list->len || VEC_LAST(list) != item)
        VEC_PUSH(list, item);
}

void list_map_free(struct map *m)
{
    size_t cursor = 0;
    for (pointer_list *list; (list = map_next(m, &cursor));)
        VEC_FREE(list);
    map_free_values(m);
}
