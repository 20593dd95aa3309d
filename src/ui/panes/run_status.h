/* A run's state and its gravest finding, as they stand beside its name. */
#pragma once

#include "query/runs/outcome_text.h"
#include "ui/ui_state.h"

struct run_status {
    struct label state, finding; /* either may be empty */
    struct style style;          /* of the state */
    int width;
};

struct style state_style(enum run_state state);
struct run_status run_status_of(const struct ui_state *ui, const struct run *run, bool is_brief);
void pen_run_status(struct area *row, const struct run_status *status);
