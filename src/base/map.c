#include "base/map.h"

#include "base/alloc.h"

#include <stdbool.h>

static size_t first_slot(const struct map *m, uint64_t key)
{
    const uint64_t mixed = key * 0x9E3779B97F4A7C15U;
    return ((mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93U >> 32) & (m->cap - 1);
}

static struct map_slot *slot_for(const struct map *m, uint64_t key)
{
    size_t i = first_slot(m, key);
    while (m->slots[i].value && m->slots[i].key != key)
        i = (i + 1) & (m->cap - 1);
    return &m->slots[i];
}

void *map_get(const struct map *m, uint64_t key)
{
    return m->len ? slot_for(m, key)->value : NULL;
}

static bool has_room(size_t cap, size_t count)
{
    return count * 4 <= cap * 3;
}

void map_reserve(struct map *m, size_t count)
{
    const struct map old = *m;
    if (has_room(old.cap, count))
        return;
    for (m->cap = MAX(old.cap, 8); !has_room(m->cap, count);)
        m->cap *= 2;
    m->slots = xcalloc(m->cap, sizeof *m->slots);
    for (size_t i = 0; i < old.cap; i++)
        if (old.slots[i].value)
            *slot_for(m, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

/* Entries that had probed past the freed slot are placed again, so that no tombstones are needed. */
static void vacate(struct map *m, struct map_slot *slot)
{
    slot->value = NULL;
    m->len--;
    for (size_t i = ((size_t)(slot - m->slots) + 1) & (m->cap - 1); m->slots[i].value; i = (i + 1) & (m->cap - 1)) {
        const struct map_slot moved = m->slots[i];
        m->slots[i].value = NULL;
        *slot_for(m, moved.key) = moved;
    }
}

void map_put(struct map *m, uint64_t key, void *value)
{
    map_reserve(m, m->len + 1);
    struct map_slot *const slot = slot_for(m, key);
    if (value) {
        m->len += !slot->value;
        *slot = (struct map_slot){key, value};
    } else if (slot->value) {
        vacate(m, slot);
    }
}

void map_put_const(struct map *m, uint64_t key, const void *value)
{
    const union {
        const void *given;
        void *stored;
    } pointer = {value};
    map_put(m, key, pointer.stored);
}

void *map_next(const struct map *m, size_t *cursor)
{
    while (*cursor < m->cap) {
        void *const value = m->slots[(*cursor)++].value;
        if (value)
            return value;
    }
    return NULL;
}

void map_free(struct map *m)
{
    free(m->slots);
    *m = (struct map){0};
}

void map_free_values(struct map *m)
{
    for (size_t i = 0; i < m->cap; i++)
        free(m->slots[i].value);
    map_free(m);
}
