/* What a tag's name says about it. */
#pragma once

#include "base/buffer.h"
#include "model/model.h"

/* A guess; lower is better unless the name suggests otherwise. */
bool metric_higher_is_better(const struct name *tag);

struct tag_pair {
    const struct name *training, *validation;
};

/* The tag and its counterpart in the run, such as train/loss and val/loss, or loss and val_loss. Both are NULL if the
 * run has no counterpart. */
struct tag_pair metric_pair(const struct run *run, const struct name *tag);
