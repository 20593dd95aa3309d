#include "base/arena.h"

#include "base/alloc.h"

enum { ALIGNMENT = 8, SMALLEST_CHUNK = 1024, LARGEST_CHUNK = 1 << 20 };

struct arena_chunk {
    struct arena_chunk *previous;
    size_t size;
    uint8_t data[];
};

void *arena_alloc(struct arena *a, size_t size)
{
    if (size > SIZE_MAX / 2)
        out_of_memory();
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (size > a->left || !a->chunks) {
        const size_t chunk_size = MAX(size, CLAMP(a->total, SMALLEST_CHUNK, LARGEST_CHUNK));
        struct arena_chunk *const chunk = xmalloc(sizeof *chunk + chunk_size);
        chunk->previous = a->chunks;
        chunk->size = chunk_size;
        a->chunks = chunk;
        a->next = chunk->data;
        a->left = chunk_size;
    }
    a->next += size;
    a->left -= size;
    a->total += size;
    return a->next - size;
}

void *arena_calloc(struct arena *a, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        out_of_memory();
    return memset(arena_alloc(a, total), 0, total);
}

struct bytes arena_copy(struct arena *a, struct bytes bytes)
{
    uint8_t *const copy = arena_alloc(a, bytes.len + 1);
    if (bytes.len)
        memcpy(copy, bytes.data, bytes.len);
    copy[bytes.len] = '\0';
    return bytes_at(copy, bytes.len);
}

static void free_chunks(struct arena_chunk *chunk)
{
    while (chunk) {
        struct arena_chunk *const previous = chunk->previous;
        free(chunk);
        chunk = previous;
    }
}

void arena_reset(struct arena *a)
{
    struct arena_chunk *const kept = a->chunks;
    if (!kept)
        return;
    free_chunks(kept->previous);
    kept->previous = NULL;
    *a = (struct arena){.chunks = kept, .next = kept->data, .left = kept->size};
}

void arena_free(struct arena *a)
{
    free_chunks(a->chunks);
    *a = (struct arena){0};
}
