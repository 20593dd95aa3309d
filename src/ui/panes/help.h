#pragma once

#include "ui/ui_state.h"

/* A popup that lists every key. */
struct pane *help_create(struct ui_state *ui);
