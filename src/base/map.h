/* A hash table from integers or addresses to non-null pointers. A zeroed one is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct map_slot {
    uint64_t key;
    void *value; /* NULL in a free slot */
};

struct map {
    struct map_slot *slots;
    size_t len, cap;
};

void *map_get(const struct map *m, uint64_t key);
/* A NULL value removes the key. */
void map_put(struct map *m, uint64_t key, void *value);
/* Makes room for so many keys in all, which is cheaper than growing by steps. */
void map_reserve(struct map *m, size_t count);
/* For a map whose values are only ever read back as pointers to const. */
void map_put_const(struct map *m, uint64_t key, const void *value);
/* Steps *cursor, which starts at 0, through the values in no set order. NULL at the end. */
void *map_next(const struct map *m, size_t *cursor);
void map_free(struct map *m);
/* As map_free, after passing each value to free(). */
void map_free_values(struct map *m);

static inline uint64_t map_key(const void *address)
{
    return (uintptr_t)address;
}
