/* Allocation that cannot fail: running out of memory ends the program with a message. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, lo, hi) MAX(MIN(value, hi), lo)
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

__attribute__((returns_nonnull)) void *xmalloc(size_t size);
__attribute__((returns_nonnull)) void *xcalloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *xrealloc(void *memory, size_t count, size_t size);
__attribute__((returns_nonnull)) char *xstrdup(const char *text);
PRINTF_LIKE(1, 2) char *xformat(const char *format, ...);

/* `cleanup` runs on the failing thread before the message is printed, and must not allocate. */
void alloc_on_failure(void (*cleanup)(void));
_Noreturn void out_of_memory(void);
/* The same for anything else that the program cannot do without. */
_Noreturn void out_of(const char *resource);

/* Inlined by force, since a compiler may drop a call that has no other effect. */
#define PREFETCHES __attribute__((always_inline)) static inline

PREFETCHES void prefetch(const void *start, size_t len)
{
    enum { CACHE_LINE = 64 };
    for (size_t at = 0; at < len + CACHE_LINE - 1; at += CACHE_LINE)
        __builtin_prefetch((const char *)start + at);
}
