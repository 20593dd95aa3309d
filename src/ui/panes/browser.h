/* The layout that the views of logged series share: runs on the left, tags on top, and the selected series below. */
#pragma once

#include "ui/panes/tag_list.h"
#include "ui/view.h"

enum browser_pane { BROWSER_RUNS, BROWSER_TAGS, BROWSER_BODY, BROWSER_PANES };

void browser_build(struct view *v, struct tag_list *tags, struct pane *body);
/* What the list of tags gets of an area. */
int browser_tags_height(const struct view *v, struct area a);
void browser_arrange(struct view *v, struct area a);
bool browser_act(struct view *v, enum action action);
