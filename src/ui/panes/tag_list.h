/* The pane that lists the selected run's series of some kinds. */
#pragma once

#include "analysis/unusual.h"
#include "query/chart/tag_families.h"
#include "ui/ui_state.h"
#include "ui/widget/list.h"

/* A line of the list: a series, or the heading of a family. */
struct tag_line {
    size_t row; /* for a heading, its first member's */
    bool is_heading, is_open, is_nested;
};

struct tag_list {
    struct pane pane;
    enum series_kind first_kind, last_kind;
    VEC(const struct series *) rows; /* those that pass the tag filter */
    size_t unfiltered;
    struct tag_families families;  /* of scalars */
    VEC(struct tag_line) lines;    /* for other kinds than scalars, one for each row */
    struct list list;              /* of the lines */
    size_t position;               /* the row of `selected` */
    const struct series *selected; /* NULL if there are no rows */

    /* While a chart's cursor is placed, the list gives the values there. */
    bool has_instant;
    struct instant instant;
    struct ranking ranking;
    const struct name *leader; /* selected when the cursor last moved; it stays at the top */
    bool leader_is_family, is_ranking;

    const struct run *built_for_run;
    const struct name *built_for_tag;
    uint64_t catalogue_version, filter_version;
    int tag_width;
    bool opened;
};

struct tag_list *tag_list_create(struct ui_state *ui, enum series_kind first_kind, enum series_kind last_kind);
void tag_list_select(struct tag_list *t, size_t row);
/* After the list's sync. `at` is NULL if no cursor is placed. */
void tag_list_set_instant(struct tag_list *t, const struct instant *at);
/* The family that is selected as a whole, or NULL. */
const struct tag_family *tag_list_family(const struct tag_list *t);
bool tag_list_suits_another_run(const struct tag_list *t);
/* If no series is selected, says why in the area and returns true. `things` is a plural noun. */
bool tag_list_explain_absence(const struct tag_list *t, struct area a, const char *things);

/* In tag_lines.c. */
bool tag_lines_are_ranked(const struct tag_list *t);
bool tag_lines_can_fold(const struct tag_list *t);
/* Makes the lines anew, and puts the list's cursor on what is selected. */
void tag_lines_build(struct tag_list *t);
