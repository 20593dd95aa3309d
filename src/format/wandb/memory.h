/* What the records of a W&B file mean for the rows after them: the state of that format. Belongs to one worker. */
#pragma once

#include "format/batch_builder.h"

enum { MOST_STEP_AXES = 4 };

/* W&B's own step counts calls. A trainer that declares a global_step as its axis logs the true one there. */
struct wandb_steps {
    const struct name *axes[MOST_STEP_AXES];
    int64_t last;
    bool has_last;
};

struct wandb_memory {
    struct bytes state; /* as the read found it */
    struct wandb_steps steps;
    bool has_own_step;  /* a row of this read has set `steps.last` */
    bool has_used_step; /* a row before that one relied on the inherited `steps.last` */
    bool has_used_keys; /* a null was judged by a key's earlier values */
    struct map keys;    /* a name -> what `state` has of it; filled when it is needed */
    struct map nulls;   /* a name -> how many numbers it had in this read before its first null */
    struct arena arena;
};

void wandb_memory_start(struct wandb_memory *m, struct bytes state);
/* Takes note of an axis if it is a global step, and returns whether it is. */
bool wandb_memory_add_axis(struct wandb_memory *m, struct bytes axis);
bool wandb_memory_is_axis(const struct wandb_memory *m, struct bytes key);
/* The client writes null both for None and for NumPy's float32 NaN. It is taken for NaN in a key whose first two
 * values were numbers, and in a training loss whose first was. */
bool wandb_memory_null_is_nan(struct wandb_memory *m, struct batch_builder *builder, const struct name *key);
/* Before the builder is finished. Leaves in `out` what this read has found, for wandb_memory_merge, and frees the rest.
 */
void wandb_memory_finish(struct wandb_memory *m, const struct batch_builder *builder, struct buffer *out);
/* For a struct log_format. */
bool wandb_memory_merge(struct buffer *state, struct bytes left);
