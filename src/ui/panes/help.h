/* The list of keys, which can be searched and runs the action that is chosen. */
#pragma once

#include "ui/tabs.h"

struct pane *help_create(struct ui_state *ui);
/* Starts with the keys of this view. What the user chooses is left in ui->chosen. */
void help_open(struct pane *help, const struct tab *tab);
