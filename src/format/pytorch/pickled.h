/* The values in a pickle. */
#pragma once

#include "base/bytes.h"

enum pickled_kind {
    PICKLED_NONE, /* also unsupported values, such as an integer past 64 bits */
    PICKLED_BOOL,
    PICKLED_INT,
    PICKLED_FLOAT,
    PICKLED_TEXT,
    PICKLED_BYTES,
    PICKLED_GLOBAL,   /* its text is module.name */
    PICKLED_SEQUENCE, /* a tuple, list or set */
    PICKLED_DICT,
    PICKLED_OBJECT,     /* the result of a call; it has items if it is a kind of list or dict */
    PICKLED_PERSISTENT, /* something outside the pickle, which `args` identifies */
};

/* Values may be shared, and may hold themselves. */
struct pickled {
    enum pickled_kind kind;
    bool has_keys;             /* the items are keys and values in turn */
    bool is_open, was_visited; /* for whoever walks the values */
    union {
        int64_t integer;
        double real;
        struct bytes text; /* followed by a NUL */
        struct {
            struct pickled *callable, *args, *state;
        };
    };
    struct pickled **items;
    uint32_t count, capacity;
};

/* These take NULL or a value of any kind, and give NULL or empty text for what is not there. */
bool pickled_is(const struct pickled *v, enum pickled_kind kind);
struct pickled *pickled_item(const struct pickled *sequence, size_t index);
struct pickled *pickled_member(const struct pickled *dict, const char *key);
/* Of text, bytes or a global. */
struct bytes pickled_text(const struct pickled *v);
/* -1 for anything but an integer that is not negative. */
int64_t pickled_size(const struct pickled *v);
/* The global that an object comes from. */
struct bytes pickled_class(const struct pickled *object);
