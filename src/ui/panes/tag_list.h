/* The pane that lists the selected run's series of some kinds. */
#pragma once

#include "ui/ui_state.h"
#include "ui/widget/list.h"

struct tag_list {
    struct pane pane;
    enum series_kind first_kind, last_kind;
    VEC(const struct series *) rows; /* those that pass the tag filter */
    size_t unfiltered;
    struct list list;
    const struct series *selected; /* NULL if there are no rows */

    const struct run *built_for_run;
    const struct name *built_for_tag;
    uint64_t catalogue_version, filter_version;
    int tag_width;
    bool opened;
};

struct tag_list *tag_list_create(struct ui_state *ui, enum series_kind first_kind, enum series_kind last_kind);
void tag_list_select(struct tag_list *t, size_t row);
/* If no series is selected, says why in the area and returns true. `things` is a plural noun. */
bool tag_list_explain_absence(const struct tag_list *t, struct area a, const char *things);
