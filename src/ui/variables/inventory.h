/* What the panes of the Variables view share: the checkpoints, the one that is open, and the tensor that is chosen. */
#pragma once

#include "load/checkpoint.h"
#include "ui/desk.h"
#include "ui/loan.h"
#include "ui/task.h"

struct lent_bundle {
    struct loan loan;
    struct bundle bundle;
};

struct checkpoint_opening {
    struct task task;
    struct asset asset;
    struct lent_bundle *lent;
    bool usable;
    struct error error;
};

struct inventory {
    struct desk *desk;
    VEC(struct asset) checkpoints;
    size_t current;
    struct task *opening;        /* NULL if there are no checkpoints */
    const struct bundle *bundle; /* NULL until it is read */
    uint64_t version;            /* changes with `bundle` */

    struct regex_field search;
    const struct bundle_entry *entry; /* may be NULL */

    uint64_t catalogue_version;
    const struct name *followed_run;
    bool chosen; /* the checkpoint is no longer up to us */
};

void inventory_init(struct inventory *inv, struct desk *desk);
void inventory_sync(struct inventory *inv);
void inventory_choose(struct inventory *inv, size_t index);
/* If no checkpoint is open, says why in the area and returns true. */
bool inventory_explain_absence(const struct inventory *inv, struct area a);
/* The run, unless it is PATH itself, and the last part of the prefix. */
void checkpoint_label(struct buffer *out, const struct name *run, struct bytes prefix);

static inline const struct checkpoint_opening *inventory_opening(const struct inventory *inv)
{
    return (const struct checkpoint_opening *)inv->opening;
}

struct pane *checkpoint_list_create(struct inventory *inv);
struct pane *variable_list_create(struct inventory *inv);
struct pane *variable_pane_create(struct inventory *inv);
