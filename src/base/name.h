/* Interned strings: equal text means the same address. Names are never freed, and any thread may make or read one. */
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "base/natural_order.h"
#include "base/vec.h"

struct name {
    uint32_t len;
    char text[]; /* any bytes, then a NUL */
};

typedef VEC(const struct name *) name_list;

const struct name *name_intern(struct bytes text);
const struct name *name_of(const char *text);
PRINTF_LIKE(1, 2) const struct name *name_format(const char *format, ...);
/* Frees the buffer. */
const struct name *name_of_buffer(struct buffer *text);
/* NULL if nothing has that name. */
const struct name *name_find(struct bytes text);

static inline struct bytes name_bytes(const struct name *name)
{
    return bytes_at(name->text, name->len);
}

static inline bool name_is(const struct name *name, const char *text)
{
    return bytes_is(name_bytes(name), text);
}

/* name_intern behind a private cache, so that it takes no lock for text it has seen. Free the cache with map_free. */
const struct name *name_cached(struct map *cache, struct bytes text);

/* In natural order. */
int name_compare(const struct name *a, const struct name *b);
/* For qsort over an array of name pointers. */
int name_compare_indirect(const void *a, const void *b);

/* For telling texts apart without interning them. It differs from one process to the next. */
uint64_t name_hash(struct bytes text);
