/* Saves a sample's original bytes on a worker, in the current directory or, if that is inside a PATH, at home. */
#pragma once

#include "ui/task.h"
#include "ui/ui_state.h"

/* Replaces what is in the slot, which must be empty or done. */
void saving_start(struct task **slot, const struct ui_state *ui, const struct series *s, const struct entry_ref *ref,
                  size_t sample);
/* Says where the file went, or why not, in rows taken off the bottom of the area. */
void saving_draw(const struct task *task, struct area *a);
