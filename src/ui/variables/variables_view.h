/* The view of a checkpoint's tensors and their values. */
#pragma once

#include "ui/view.h"

void variables_view_build(struct view *v, struct ui_state *ui);
