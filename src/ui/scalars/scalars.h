/* The Scalars view, and what its panes share. */
#pragma once

#include "ui/panes/browser.h"

void scalars_build(struct view *v, struct ui_state *ui);

/* What a chart pane shows. */
struct chart_subject {
    struct tag_list *tags;  /* its selected series; or if NULL, */
    const struct name *tag; /* this tag, which may be NULL too */
};

struct pane *chart_pane_create(struct ui_state *ui, const struct chart_subject *subject);
/* The grid borrows the chart pane's zoom and cursor, and draws its selected cell through it. */
struct pane *grid_pane_create(struct tag_list *tags, struct pane *chart);

/* Fills the plot with up to `most` curves of the shown runs. With `merging` set, its pinned tags join in. */
void curves_gather(struct plot *plot, struct ui_state *ui, const struct name *tag, const struct tag_list *merging,
                   size_t most);
/* Fills the plot with just this series, to give a heat map its x axis and its cursor. */
void curves_gather_one(struct plot *plot, struct ui_state *ui, const struct series *s);
/* Handles the keys that change how every chart is drawn. */
bool chart_settings_act(struct ui_state *ui, enum action action);
