/* Sorts W&B records into series and facts. Belongs to one worker. */
#pragma once

#include "format/wandb/history.h"

/* A zeroed one is ready. */
struct wandb_collector {
    struct batch_builder builder;
    struct log_facts facts;
    struct wandb_history history;
    uint64_t exit_offset; /* of the record that gave the outcome */
    struct buffer key;
    struct arena arena; /* for one record */
};

/* Returns what is wrong with the record, or NULL. */
const char *wandb_collect(struct wandb_collector *c, struct bytes payload, uint64_t offset);
/* Moves everything to the batch, and frees the rest. */
void wandb_collector_finish(struct wandb_collector *c, struct batch *out);
