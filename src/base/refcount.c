#include "base/refcount.h"

void *refcount_create(size_t size, void (*release)(struct refcount *count))
{
    struct refcount *const count = xcalloc(1, size);
    *count = (struct refcount){1, release};
    return count;
}

void refcount_retain(struct refcount *count)
{
    count->holders++;
}

void refcount_release(struct refcount *count)
{
    if (--count->holders)
        return;
    count->release(count);
    free(count);
}
