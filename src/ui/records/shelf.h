/* What the panes of the Records view share: the open file, what has been read of it, and the user's place in it.
 *
 * All reading is done by one task at a time, which takes the dataset along and brings it back with results. It either
 * fetches what the screen lacks or indexes for a moment, and stops indexing as soon as the screen lacks something. */
#pragma once

#include "load/dataset_text.h"
#include "ui/desk.h"
#include "ui/task.h"
#include "ui/widget/list.h"

struct shelf {
    struct desk *desk;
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
    struct record_grid grid;
    struct record_sheet sheet;
    bool has_grid, has_sheet; /* and they are of the file as it is now */
    uint64_t sheet_version;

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

void shelf_init(struct shelf *s, struct desk *desk);
/* Follows the model, and takes in what the task has brought. */
void shelf_sync(struct shelf *s);
/* To be called once the list of records has been placed: sets the next task going, if there is work. */
void shelf_fetch(struct shelf *s);
void shelf_open(struct shelf *s, size_t file);
/* Selects the record, or else the last so far, and keeps up with the index until it gets there. */
void shelf_seek(struct shelf *s, uint64_t record);

/* The first member of each pane's own struct. */
struct shelf_pane {
    struct pane pane;
    struct shelf *shelf;
};

static inline struct pane *shelf_pane_create(size_t size, const struct pane_ops *ops, struct shelf *s)
{
    struct shelf_pane *const p = pane_create(size, ops, s->desk);
    p->shelf = s;
    return &p->pane;
}

struct pane *record_list_create(struct shelf *s);
struct pane *feature_list_create(struct shelf *s);
struct pane *record_detail_create(struct shelf *s);
