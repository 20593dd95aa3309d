/* The parts of a W&B record that occur millions of times, read in place. A property test checks this against
 * protobuf-c. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"

/* By their field numbers. */
enum wandb_kind {
    WANDB_IGNORED = 0,
    WANDB_HISTORY = 2,
    WANDB_OLD_OUTPUT = 4,
    WANDB_CONFIG = 5,
    WANDB_STATS = 7,
    WANDB_METRIC = 12,
    WANDB_OUTPUT = 13,
    WANDB_RUN = 17,
    WANDB_EXIT = 18,
};

struct wandb_record {
    enum wandb_kind kind;
    struct bytes body;
};

/* False if it is malformed. */
bool wandb_walk_record(struct bytes payload, struct wandb_record *out);

struct wandb_item {
    struct bytes key; /* the parts of a path are joined by dots */
    struct bytes json;
    bool is_nested;
};

/* A zeroed one is empty. Free `items` afterwards. */
struct wandb_row {
    VEC(struct wandb_item) items;
    bool has_step;
    int64_t step;
};

/* The row borrows from the body and the arena. False if it is malformed, or has more items than the limit. */
bool wandb_walk_history(struct bytes body, struct arena *arena, struct wandb_row *out);
