#pragma once

#include "ui/ui_state.h"

/* A popup that lists what is damaged or cannot be read. */
struct pane *problems_create(struct ui_state *ui);
size_t problems_count(const struct model *model);
