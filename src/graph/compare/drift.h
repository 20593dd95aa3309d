/* Compares two tensors, a piece at a time. */
#pragma once

#include "data/graph_def.h"
#include "data/tensor.h"
#include "graph/compare/difference.h"

/* Up to this many elements are shown in a difference. */
enum { SHOWN_ELEMENTS = 8 };

/* The tensors have the same count, but may differ in type. False if they cannot be read, or on being cancelled. */
bool drift_measure(struct drift *out, const struct tensor t[SIDES], const atomic_bool *cancelled, struct error *err);

/* Where the two tensors that are being compared come from. */
struct tensor_source {
    /* What a tensor borrows lasts until the next one of its side is opened. With an empty *err, false means that no
     * value is kept for it. */
    bool (*open)(struct tensor_source *s, enum side side, const void *which, struct tensor *out, struct error *err);
    /* Checks the open tensor against its checksum, if it has one. */
    bool (*verify)(struct tensor_source *s, enum side side, struct error *err);
};

/* Adds the differences in type and shape, each a copy of `about`. Returns whether the values can be compared. */
bool compare_types(struct differences *d, struct difference about, const struct handle types[SIDES]);
/* Adds the difference in value, if there is one, or notes why the values could not be compared. */
void compare_values(struct differences *d, struct difference about, struct tensor_source *source,
                    const void *const which[SIDES]);
/* Such as "float32 [8,4]". */
const struct attr *difference_type(struct differences *d, struct handle type);
