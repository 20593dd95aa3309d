/* What a tag's name and curves say about it. */
#pragma once

#include "base/buffer.h"
#include "model/model.h"

enum direction metric_direction_by_name(const struct name *tag);
/* Which values are better. If no log declares it, the name tells, unless it says nothing or the curves clearly move
 * the other way. */
enum direction metric_direction(const struct model *m, const struct name *tag);

/* Where nothing tells, lower is taken for better. */
static inline bool metric_higher_is_better(const struct model *m, const struct name *tag)
{
    return metric_direction(m, tag) == DIRECTION_HIGHER;
}

/* For series_point; NO_POINT if no value is finite. A placeholder at step 0, or a loss of 0 that stands for NaN, is not
 * the best value. */
uint64_t metric_best_at(const struct series *s, bool highest);

struct tag_pair {
    const struct name *training, *validation;
};

/* The tag and its counterpart in the run, such as train/loss and val/loss, or loss and val_loss. Both are NULL if the
 * run has no counterpart. */
struct tag_pair metric_pair(const struct run *run, const struct name *tag);
