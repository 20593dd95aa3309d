/* One number in a skeleton, with the name before it and whatever belongs to it after it. */
#pragma once

#include "format/console/draft.h"

struct item {
    size_t at, end;    /* of the number, and of its unit, total and mean */
    struct bytes name; /* the words back to the nearest delimiter; may be empty */
    struct bytes unit;
    struct bytes words_after; /* up to a delimiter, as in "| 200 batches |"; empty if another number comes first */
    number_ref value, total, mean;
    bool is_real;
    bool is_assigned;     /* with : or = */
    bool is_bracketed;    /* as in Epoch [3] and lr=[0.1] */
    bool is_fraction;     /* its total may be unknown */
    bool is_percent_next; /* the mean's place holds a percentage */
    bool is_void;         /* part of a duration, a version, a list or a bar's percentage */
};

/* Finds the first number from `from` on. False if there is none. */
bool item_next(const struct draft *d, size_t from, struct item *out);
