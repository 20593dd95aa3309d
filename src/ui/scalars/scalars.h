/* The Scalars view, and what its panes share. */
#pragma once

#include "ui/browser.h"

void scalars_build(struct view *v, struct desk *desk);

struct pane *chart_pane_create(struct tag_list *tags);
struct pane *grid_pane_create(struct tag_list *tags);

/* Fills the plot with a curve of the tag for each shown run, up to `most`, and returns how many were left out. */
size_t curves_gather(struct plot *plot, struct desk *desk, const struct name *tag, size_t most);
/* Handles the keys that change how every chart is drawn. */
bool chart_settings_act(struct desk *desk, enum action action);
