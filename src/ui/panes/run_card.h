/* One run in full, and the keys that act on the selected run wherever runs are charted. */
#pragma once

#include "model/findings/findings.h"
#include "ui/ui_state.h"
#include "ui/widget/doc.h"

/* Opens the card, or pins the baseline. False for other actions. */
bool run_card_act(struct ui_state *ui, enum action action);

/* Writes the run's label, and then as much as fits of its speed, its progress and the time left. */
void pen_run_heading(struct area *row, const struct ui_state *ui, const struct run *run);
/* Writes its evidence. */
void doc_finding(struct doc *doc, struct style style, const struct run *run, const struct finding *f);
/* False if none of its checkpoints is known to be the best. */
bool run_best_checkpoint(const struct run *run, const struct map *flipped, struct listed_checkpoint *out);
