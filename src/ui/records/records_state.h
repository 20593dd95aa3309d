/* What the panes of the Records view share: the open file, what has been read of it, and the user's place in it.
 *
 * All reading is done by one task at a time, which owns the dataset until it returns with results. It either fetches
 * what the screen lacks or indexes for a moment, and stops indexing as soon as the screen lacks something. */
#pragma once

#include "load/fetch/dataset_text.h"
#include "ui/records/record_rules.h"
#include "ui/task.h"
#include "ui/ui_state.h"
#include "ui/widget/list.h"

struct records_state {
    struct ui_state *ui;
    VEC(struct asset) files;
    size_t current;
    uint64_t catalogue_version;
    bool settled; /* the first load is over, so the open file stays open */

    const struct name *path; /* of the open file; NULL if there is none */
    uint64_t revision;       /* of its asset, when the dataset last looked */
    struct dataset *dataset; /* NULL while the task has it */
    struct task *task;

    struct dataset_facts facts;
    tally_list tallies;
    struct record_rules rules;
    record_numbers faulty;
    struct record_grid grid;
    struct record_text detail;
    bool has_grid, has_detail; /* and they are of the file as it is now */
    uint64_t detail_version;

    struct regex_field filter;
    uint64_t filter_version;
    VEC(const struct feature_tally *) listed; /* those that pass the filter */
    size_t first_column;                      /* in `listed` */

    struct list records;
    struct field go_to;
    uint64_t origin; /* the record that was selected when the field was opened */
    uint64_t goal;   /* the record to select once it has been indexed */
    bool has_goal;
};

void records_state_init(struct records_state *state, struct ui_state *ui);
/* Follows the model, and takes in what the task has brought. */
void records_state_sync(struct records_state *state);
/* To be called once the list of records has been placed: sets the next task going, if there is work. */
void records_state_fetch(struct records_state *state);
void records_state_open(struct records_state *state, size_t file);
/* Selects the record, or else the last so far, and keeps up with the index until it gets there. */
void records_state_seek(struct records_state *state, uint64_t record);
/* The position in `faulty` of the first entry at or after the record. */
size_t records_state_faulty_from(const struct records_state *state, uint64_t record);

/* The first member of each pane's own struct. */
struct records_pane {
    struct pane pane;
    struct records_state *state;
};

static inline struct pane *records_pane_create(size_t size, const struct pane_ops *ops, struct records_state *state)
{
    struct records_pane *const p = pane_create(size, ops, state->ui);
    p->state = state;
    return &p->pane;
}

struct pane *record_list_create(struct records_state *state);
struct pane *feature_list_create(struct records_state *state);
struct pane *record_detail_create(struct records_state *state);
