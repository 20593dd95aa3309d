/* What the panes of the Variables view share: the checkpoints, the one that is open, and the tensor that is chosen. */
#pragma once

#include "load/fetch/checkpoint.h"
#include "load/fetch/checkpoint_order.h"
#include "ui/source_choice.h"
#include "ui/variables/survey.h"

/* The entries in the order of their tree. */
struct module_order {
    VEC(const struct name *) names; /* their paths, with a slash for each dot that parts two modules */
    VEC(size_t) entries;
};

struct checkpoint_opening {
    struct task task;
    struct asset asset;
    struct shared_weights *shared;
    bool usable;
    struct error error;
    struct module_order order;
    const struct name *run; /* that it belongs to */
};

struct variables_state {
    struct ui_state *ui;
    listed_checkpoints checkpoints;
    size_t current; /* their number if none is open */
    uint64_t judged_version;
    struct listed_checkpoint lost; /* it vanished while it was open, and may be about to be replaced; else zeroed */
    struct task *opening;          /* NULL if there are no checkpoints */
    const struct weights *weights; /* NULL until it is read */
    uint64_t version;              /* changes with `weights` */

    struct regex_field search;
    struct weight_survey survey;
    struct map faulty; /* the checkpoints in which the survey has found something wrong, by revision */

    const struct weights_entry *entry; /* may be NULL */
    struct bytes selected;             /* the path of that, or else of the selected module; may be empty */
    size_t module_first, module_end;   /* the module's places in the order */

    struct source_choice choice;
};

void variables_state_init(struct variables_state *state, struct ui_state *ui);
void variables_state_sync(struct variables_state *state);
void variables_state_choose(struct variables_state *state, size_t index);
/* If no checkpoint is open, says why in the area and returns true. */
bool variables_state_explain_absence(const struct variables_state *state, struct area a);
/* The run, unless it is PATH itself, and the last part of the prefix. */
void checkpoint_label(struct buffer *out, const struct name *run, struct bytes prefix);
/* For where that does not fit: the name of its numbered directory, or else its own. */
struct bytes checkpoint_short_label(const struct listed_checkpoint *c);

static inline const struct checkpoint_opening *variables_state_opening(const struct variables_state *state)
{
    return (const struct checkpoint_opening *)state->opening;
}

static inline const struct weight_figures *variables_state_figures(const struct variables_state *state,
                                                                   const struct weights_entry *e)
{
    return &state->survey.figures.at[e - state->weights->entries.at];
}

/* The sum of the entries at these places in the order. */
struct weight_figures variables_state_sum(const struct variables_state *state, size_t first, size_t end);

struct pane *checkpoint_list_create(struct variables_state *state);
size_t checkpoint_list_rows(const struct pane *list);
struct pane *variable_list_create(struct variables_state *state);
struct pane *variable_pane_create(struct variables_state *state);
