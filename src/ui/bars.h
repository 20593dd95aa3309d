/* The top and bottom lines of the screen. */
#pragma once

#include "ui/tabs.h"

/* Takes a line or two off the top of the screen. Leaves where each tab was drawn in `places`. */
void header_draw(struct area *screen, const struct ui_state *ui, size_t current, struct area places[TAB_COUNT]);
/* Takes the last line. `hints` may be NULL. */
/* `view` is asked which of the hints apply; it may be NULL. */
void footer_draw(struct area *screen, const struct ui_state *ui, const struct hint *hints, const struct view *view);
