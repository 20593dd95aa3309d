/* AddressSanitizer sees an arena's chunk as one object. The fuzzer is linked to these wrappers, which leave forbidden
 * bytes after each part of it. */
#include "base/arena.h"
#include "support/wrap.h"

#include <sanitizer/asan_interface.h>

enum { GUARD_BYTES = 32 };

static void guard(struct arena *a, const void *part, size_t size);

WRAP(void *, arena_alloc, (struct arena * a, size_t size))
{
    void *const part = __real_arena_alloc(a, size);
    guard(a, part, size);
    return part;
}

WRAP(void *, arena_calloc, (struct arena * a, size_t count, size_t size))
{
    void *const part = __real_arena_calloc(a, count, size);
    guard(a, part, count * size);
    return part;
}

WRAP(struct bytes, arena_copy, (struct arena * a, struct bytes bytes))
{
    const struct bytes copy = __real_arena_copy(a, bytes);
    guard(a, copy.data, copy.len + 1);
    return copy;
}

WRAP(void, arena_reset, (struct arena * a))
{
    arena_free(a);
}

static void guard(struct arena *a, const void *part, size_t size)
{
    const uint8_t *const end = (const uint8_t *)part + size;
    ASAN_POISON_MEMORY_REGION(end, (size_t)(a->next - end));
    const void *const gap = __real_arena_alloc(a, GUARD_BYTES);
    ASAN_POISON_MEMORY_REGION(gap, GUARD_BYTES);
}
