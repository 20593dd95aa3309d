/* Growable arrays. A zeroed one is empty; pushing may move the elements. */
#pragma once

#include "base/alloc.h"

#define VEC(type)        \
    struct {             \
        type *at;        \
        size_t len, cap; \
    }

#define VEC_RESERVE(v, count) ((v)->at = vec_grow((v)->at, &(v)->cap, count, sizeof *(v)->at))
#define VEC_PUSH(v, ...) (VEC_RESERVE(v, (v)->len + 1), (v)->at[(v)->len] = (__VA_ARGS__), (void)(v)->len++)
#define VEC_LAST(v) ((v)->at[(v)->len - 1])
#define VEC_FREE(v) (free((v)->at), (v)->at = NULL, (void)((v)->len = (v)->cap = 0))
#define VEC_SORT(v, compare) ((v)->len > 1 ? qsort((v)->at, (v)->len, sizeof *(v)->at, compare) : (void)0)
/* Counts `index` through the elements. */
#define VEC_EACH(index, v) for (size_t index = 0; (index) < (v)->len; (index)++)

static inline void *vec_grow(void *items, size_t *cap, size_t needed, size_t item_size)
{
    if (items && needed <= *cap)
        return items;
    *cap = MAX(needed, *cap * 2);
    return xrealloc(items, *cap, item_size);
}

/* In sorted items, the position of the first that is not before the key. `compare` is as for bsearch. */
size_t vec_lower_bound(const void *key, const void *items, size_t len, size_t item_size,
                       int (*compare)(const void *key, const void *item));

/* Sorts `len` items whose first `sorted` are in order already. Each of the rest is placed by bisection, so adding a few
 * to thousands takes few comparisons. */
void vec_merge_tail(void *items, size_t sorted, size_t len, size_t item_size,
                    int (*compare)(const void *, const void *));

/* -1, 0 or 1, for comparison functions. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* For VEC_SORT. */
static inline int compare_doubles(const void *a, const void *b)
{
    return ORDER(*(const double *)a, *(const double *)b);
}
