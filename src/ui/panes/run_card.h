/* One run in full, and the keys that act on the selected run wherever runs are charted. */
#pragma once

#include "ui/ui_state.h"

/* Opens the card, or pins the baseline. False for other actions. */
bool run_card_act(struct ui_state *ui, enum action action);

/* Writes the run's label, and then as much as fits of its speed, its progress and the time left. */
void pen_run_heading(struct area *row, const struct ui_state *ui, const struct run *run);
/* False if none of its checkpoints is known to be the best. */
bool run_best_checkpoint(const struct run *run, const struct map *flipped, struct listed_checkpoint *out);
