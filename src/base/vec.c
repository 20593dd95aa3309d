#include "base/vec.h"

#include <string.h>

size_t vec_lower_bound(const void *key, const void *items, size_t len, size_t item_size,
                       int (*compare)(const void *key, const void *item))
{
    size_t lo = 0;
    for (size_t hi = len; lo < hi;) {
        const size_t middle = lo + (hi - lo) / 2;
        if (compare(key, (const char *)items + middle * item_size) > 0)
            lo = middle + 1;
        else
            hi = middle;
    }
    return lo;
}

void vec_merge_tail(void *items, size_t sorted, size_t len, size_t item_size,
                    int (*compare)(const void *, const void *))
{
    if (sorted == len)
        return;
    char *const all = items;
    size_t left = len - sorted;
    char *const tail = memcpy(xmalloc(left * item_size), all + sorted * item_size, left * item_size);
    qsort(tail, left, item_size, compare);
    for (; left; left--) {
        const char *const last = tail + (left - 1) * item_size;
        const size_t place = vec_lower_bound(last, all, sorted, item_size, compare);
        memmove(all + (place + left) * item_size, all + place * item_size, (sorted - place) * item_size);
        memcpy(all + (place + left - 1) * item_size, last, item_size);
        sorted = place;
    }
    free(tail);
}
