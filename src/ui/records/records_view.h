#pragma once

#include "ui/view.h"

void records_view_build(struct view *v, struct ui_state *ui);
