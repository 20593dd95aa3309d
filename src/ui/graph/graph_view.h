/* The Graph view. */
#pragma once

#include "ui/desk.h"
#include "ui/view.h"

void graph_view_build(struct view *v, struct desk *desk);
