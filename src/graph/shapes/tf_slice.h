/* What a Slice or a StridedSlice takes, for its rule and its kernel alike. */
#pragma once

#include "graph/shapes/rule.h"

struct slice_plan {
    struct dims result;
    /* For each axis of the input. They mean something only if `is_exact`. */
    int64_t first[LIMIT_INFERRED_RANK], stride[LIMIT_INFERRED_RANK], length[LIMIT_INFERRED_RANK];
    bool is_exact;
};

struct slice_plan plan_slice(const struct step *s);
struct slice_plan plan_strided_slice(const struct step *s);
