/* A number, a boolean or a text: a hyperparameter, or a cell of the table of runs. */
#pragma once

#include "base/buffer.h"
#include "base/name.h"
#include "base/number.h"

enum datum_kind { DATUM_NONE, DATUM_NUMBER, DATUM_BOOL, DATUM_TEXT };

/* A zeroed one is missing. */
struct datum {
    enum datum_kind kind;
    struct number number; /* 0 or 1 for DATUM_BOOL */
    const struct name *text;
};

static inline struct datum datum_number(struct number n)
{
    return (struct datum){DATUM_NUMBER, n, NULL};
}

static inline struct datum datum_bool(bool value)
{
    return (struct datum){DATUM_BOOL, number_i64(value), NULL};
}

static inline struct datum datum_text(const struct name *text)
{
    return (struct datum){.kind = DATUM_TEXT, .text = text};
}

static inline bool datum_is_numeric(struct datum d)
{
    return d.kind == DATUM_NUMBER || d.kind == DATUM_BOOL;
}

/* Numbers, then texts in natural order, then NaN, then what is missing. `descending` reverses the order among numbers
 * and among texts, but not the order of these groups. */
int datum_compare(struct datum a, struct datum b, bool descending);
/* With every digit; nothing if it is missing. */
void datum_format(struct buffer *out, struct datum d);

/* As a point's value, which is how the model holds hyperparameters. A packed text is a pointer, valid only within this
 * process, so the loader's messages carry datums unpacked. */
struct number datum_pack(struct datum d);
struct datum datum_unpack(struct number packed);
