#pragma once

#include "ui/view.h"

void variables_view_build(struct view *v, struct desk *desk);
