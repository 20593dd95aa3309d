/* Turns the rows of a W&B history into points. Belongs to one worker. */
#pragma once

#include "format/batch_builder.h"
#include "format/json/json.h"
#include "format/wandb/memory.h"
#include "format/wandb/walk.h"

/* A zeroed one is ready for the start of a file. */
struct wandb_history {
    struct wandb_memory memory;
    struct wandb_row row;
    name_list unread_losses; /* the names of the losses that had a null that was not taken for NaN */
    bool has_skipped_large;  /* a setting or a dictionary was past its limit */
    struct map media;        /* the keys in this row that hold an image, a histogram or the like */
    struct buffer key;
    struct arena arena;
};

/* Returns what is wrong with the row, or NULL. */
const char *wandb_history_add(struct wandb_history *h, struct bytes body, struct batch_builder *builder,
                              struct log_facts *facts);
/* Parses the JSON of a setting or a dictionary. False if it is malformed or too large. */
bool wandb_read_json(struct wandb_history *h, struct bytes json, json_object **out);
void wandb_history_free(struct wandb_history *h);

/* False if the JSON text is no number. */
bool wandb_number(struct bytes json, double *out);
