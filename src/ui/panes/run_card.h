/* One run in full, and the keys that act on the selected run wherever runs are charted. */
#pragma once

#include "base/human.h"
#include "ui/ui_state.h"

/* Opens the card, or pins the baseline. False for other actions. */
bool run_card_act(struct ui_state *ui, enum action action);

/* Writes the run's label, and then as much as fits of its speed, its progress and the time left. */
void pen_run_heading(struct area *row, const struct ui_state *ui, const struct run *run);

/* 41%, and never 100% before the end. */
struct label progress_label(double done);
