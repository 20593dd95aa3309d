#include "base/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void (*_Atomic failure_cleanup)(void);

void alloc_on_failure(void (*cleanup)(void))
{
    failure_cleanup = cleanup;
}

_Noreturn void out_of(const char *resource)
{
    void (*const cleanup)(void) = failure_cleanup;
    flockfile(stderr); /* never unlocked, so that only one thread reports */
    if (cleanup)
        cleanup();
    fprintf(stderr, "tftop: out of %s\n", resource);
    _exit(2);
}

_Noreturn void out_of_memory(void)
{
    out_of("memory");
}

static void *checked(void *memory)
{
    if (!memory)
        out_of_memory();
    return memory;
}

void *xmalloc(size_t size)
{
    return checked(malloc(MAX(size, 1)));
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(MAX(count, 1), size));
}

void *xrealloc(void *memory, size_t count, size_t size)
{
    return checked(reallocarray(memory, MAX(count, 1), size));
}

char *xstrdup(const char *text)
{
    return checked(strdup(text));
}

char *xformat(const char *format, ...)
{
    char *text = NULL;
    va_list args;
    va_start(args, format);
    const int len = vasprintf(&text, format, args);
    va_end(args);
    return checked(len < 0 ? NULL : text);
}
