/* What a tag's name and curves say about it. */
#pragma once

#include "base/buffer.h"
#include "model/model.h"

/* Which values are better. Unless a log declares it, this is guessed from the name, or from the curves if the name
 * gives no hint or they clearly move the other way. */
enum direction metric_direction(const struct model *m, const struct name *tag);

/* If the direction is unknown, lower counts as better. */
static inline bool metric_higher_is_better(const struct model *m, const struct name *tag)
{
    return metric_direction(m, tag) == DIRECTION_HIGHER;
}

/* The spelling under which a set of tags has the metric, or NULL. The set may be NULL. */
const struct name *metric_among(const struct model *m, const struct map *tags, const struct name *tag);

/* For series_point; NO_POINT if no value is finite. A placeholder at step 0, or a loss of 0 logged in place of NaN, is
 * not the best value. */
uint64_t metric_best_at(const struct series *s, bool highest);

struct tag_pair {
    const struct name *training, *validation;
};

/* The tag and its counterpart in the run, such as train/loss and val/loss, or loss and val_loss. Both are NULL if the
 * run has no counterpart. */
struct tag_pair metric_pair(const struct run *run, const struct name *tag);
