/* Shows the command lines for what is on screen, and copies the one that is chosen. */
#pragma once

#include "ui/tabs.h"

struct pane *command_popup_create(struct ui_state *ui);
/* `now` is from screen_settings. */
void command_popup_open(struct pane *popup, const struct tab *tab, const struct view *view,
                        const struct view_settings *now);
