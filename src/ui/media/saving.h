/* Saves a sample's original bytes, or a figure, on a worker, in the current directory or, if that is inside a PATH, at
 * home. */
#pragma once

#include "ui/task.h"
#include "ui/ui_state.h"

/* Replaces what is in the slot, which must be empty or done. */
void saving_start(struct task **slot, const struct ui_state *ui, const struct series *s, const struct entry_ref *ref,
                  size_t sample);
/* The same for an SVG file, whose text it takes over. */
void saving_start_figure(struct task **slot, const struct ui_state *ui, struct bytes name, struct buffer svg);
/* Once it is done, says how it went on the bottom line, and empties the slot. */
void saving_announce(struct task **slot, struct ui_state *ui);
/* Says where the file went, or why not, in rows taken off the bottom of the area. */
void saving_draw(const struct task *task, struct area *a);
