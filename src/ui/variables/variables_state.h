/* What the panes of the Variables view share: the checkpoints, the one that is open, and the tensor that is chosen. */
#pragma once

#include "base/refcount.h"
#include "load/fetch/checkpoint.h"
#include "ui/source_choice.h"
#include "ui/task.h"
#include "ui/ui_state.h"

struct shared_weights {
    struct refcount refcount;
    struct weights weights;
};

struct checkpoint_opening {
    struct task task;
    struct asset asset;
    struct shared_weights *shared;
    bool usable;
    struct error error;
};

struct variables_state {
    struct ui_state *ui;
    VEC(struct asset) checkpoints;
    size_t current;
    struct task *opening;          /* NULL if there are no checkpoints */
    const struct weights *weights; /* NULL until it is read */
    uint64_t version;              /* changes with `weights` */

    struct regex_field search;
    const struct weights_entry *entry; /* may be NULL */

    struct source_choice choice;
};

void variables_state_init(struct variables_state *state, struct ui_state *ui);
void variables_state_sync(struct variables_state *state);
void variables_state_choose(struct variables_state *state, size_t index);
/* If no checkpoint is open, says why in the area and returns true. */
bool variables_state_explain_absence(const struct variables_state *state, struct area a);
/* The run, unless it is PATH itself, and the last part of the prefix. */
void checkpoint_label(struct buffer *out, const struct name *run, struct bytes prefix);

static inline const struct checkpoint_opening *variables_state_opening(const struct variables_state *state)
{
    return (const struct checkpoint_opening *)state->opening;
}

struct pane *checkpoint_list_create(struct variables_state *state);
struct pane *variable_list_create(struct variables_state *state);
struct pane *variable_pane_create(struct variables_state *state);
