/* The Graph view. */
#pragma once

#include "ui/ui_state.h"
#include "ui/view.h"

void graph_view_build(struct view *v, struct ui_state *ui);
