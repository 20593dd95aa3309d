/* Memory that is freed all at once. An arena belongs to one thread at a time; a zeroed one is empty. */
#pragma once

#include "base/bytes.h"

struct arena {
    struct arena_chunk *chunks;
    uint8_t *next;
    size_t left;
    size_t total; /* bytes handed out */
};

/* Unset memory, aligned for any of our types. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *a, size_t size);
__attribute__((returns_nonnull)) void *arena_calloc(struct arena *a, size_t count, size_t size);
/* The copy is followed by a NUL. */
struct bytes arena_copy(struct arena *a, struct bytes bytes);
/* Forgets everything but keeps one chunk, for use as scratch space. */
void arena_reset(struct arena *a);
void arena_free(struct arena *a);

#define ARENA_NEW(arena, type, count) ((type *)arena_calloc(arena, count, sizeof(type)))
