/* Interned strings: equal text means the same address. Names are never freed, and any thread may make or read one. */
#pragma once

#include "base/bytes.h"
#include "base/map.h"

struct name {
    uint32_t len;
    char text[]; /* any bytes, then a NUL */
};

const struct name *name_intern(struct bytes text);
const struct name *name_of(const char *text);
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

/* A private front for name_intern that takes no lock for text it has seen. Free it with map_free. */
const struct name *name_cached(struct map *cache, struct bytes text);

/* Natural order: run2 before run10, 0.03 before 0.3, and a folder's contents right after the folder. */
int natural_compare(struct bytes a, struct bytes b);
int name_compare(const struct name *a, const struct name *b);
/* For qsort over an array of name pointers. */
int name_compare_indirect(const void *a, const void *b);
