/* What the trees on screen share: folding by key, and the indentation. */
#pragma once

#include "text/outline.h"
#include "ui/widget/list.h"

/* Handles Left, Right and Enter. After true, the outline must be built again. */
bool tree_act(struct outline *outline, struct list *list, enum action action);
void tree_draw_branch(struct area *row, const struct outline_row *r);
