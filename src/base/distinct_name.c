#include "base/distinct_name.h"

#include "base/alloc.h"

const struct name *distinct_name(struct map *taken, struct arena *arena, const struct name *name)
{
    size_t *const uses = map_get(taken, map_key(name));
    const struct name *distinct = name;
    while (uses && map_get(taken, map_key(distinct)))
        distinct = name_format("%s#%zu", name->text, 1 + ++*uses);
    map_put(taken, map_key(distinct), ARENA_NEW(arena, size_t, 1));
    return distinct;
}
