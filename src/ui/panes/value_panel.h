/* A tensor's value, statistics and logged history, as lines of a page. The reading is done on a worker. */
#pragma once

#include "base/refcount.h"
#include "load/fetch/value_lookup.h"
#include "ui/task.h"
#include "ui/ui_state.h"
#include "ui/widget/doc.h"

/* A checkpoint's entry if `entry` is set, and otherwise a graph's item. */
struct value_subject {
    struct refcount *refcount; /* of the checkpoint or the graph */
    const struct weights *weights;
    const struct weights_entry *entry;
    struct value_query question;

    /* To compute the item if it is not stored. */
    const struct name *feeds; /* NULL not to compute it */
    const struct graph *flat;
    const struct output *target; /* the item in `flat`; NULL to look for it */
    bool is_summed_up;           /* many elements are shown only by their statistics */
};

/* Starts zeroed, but for the first two. */
struct value_panel {
    struct ui_state *ui;
    bool is_brief; /* it shares its page with other things */
    struct task *shown, *coming;
};

/* Forgets the value, and starts on another unless `subject` is NULL. */
void value_panel_show(struct value_panel *p, const struct value_subject *subject);
/* Reads the value again, and shows the old one until then. */
void value_panel_refresh(struct value_panel *p, const struct value_subject *subject);
/* Returns whether there is something new to write. */
bool value_panel_sync(struct value_panel *p);
/* NULL until it has been read. */
const struct value *value_panel_value(const struct value_panel *p);
/* Labels go before `column`. `run` is where summaries are looked for, and may be NULL. */
void value_panel_write(const struct value_panel *p, struct doc *doc, int column, const struct run *run);

/* For a tensor that has a value only while the graph runs, says how to get one. It is long, so it ends a page. */
void value_panel_write_advice(const struct value_panel *p, struct doc *doc, int column, const struct run *run);
