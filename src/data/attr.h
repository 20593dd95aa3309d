/* The attributes of an op. Everything is borrowed from the arena of its graph. */
#pragma once

#include "base/name.h"
#include "data/tensor.h"

enum attr_kind {
    ATTR_NONE, /* no value, or an empty list */
    ATTR_STRING,
    ATTR_INT,
    ATTR_FLOAT,
    ATTR_BOOL,
    ATTR_TYPE,
    ATTR_SHAPE,
    ATTR_TENSOR,
    ATTR_FUNCTION,
    ATTR_VERBATIM, /* text that is shown without quotes, such as a function's $T */
};

union attr_item {
    struct bytes text;
    int64_t integer; /* ATTR_BOOL too */
    float real;
    enum dtype type;
    struct shape shape;
    const struct tensor *tensor;
    const struct name *function;
};

struct attr {
    const struct name *key;
    const union attr_item *items;
    uint32_t count;
    uint16_t position; /* for attrs_sort */
    uint8_t kind;      /* enum attr_kind */
    bool is_list;
};

/* Sorted by key. */
struct attrs {
    const struct attr *at;
    size_t len;
};

/* Sorts in place and keeps the last of each key. */
struct attrs attrs_sort(struct attr *attrs, size_t count);
const struct attr *attr_find(struct attrs attrs, const char *key);
/* Item `index` of the attribute, if it is of that kind and has that item; else NULL. */
const union attr_item *attr_item(struct attrs attrs, const char *key, enum attr_kind kind, size_t index);
