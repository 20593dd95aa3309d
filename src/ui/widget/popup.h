/* A pane that lies over the view and takes every key until it closes. */
#pragma once

#include "ui/ui_state.h"

/* Blanks a box of up to this size in the middle of the pane's area, and returns its inside. */
struct area popup_frame(const struct pane *p, int width, int height, const char *title);

/* A popup of text, which `write` makes afresh for each frame. */
struct doc;
struct pane *text_popup_create(struct ui_state *ui, const char *title,
                               void (*write)(struct doc *, const struct ui_state *));
