/* Keeps every run's findings up to date, a few runs in each frame. Panes show only those that are known. */
#pragma once

#include "ui/ui_state.h"

/* A zeroed one has done nothing. */
struct diagnosing {
    size_t next, left; /* of the model's runs */
    uint64_t model_version;
    bool has_seen_all; /* at least once */
};

void diagnosing_continue(struct diagnosing *d, struct ui_state *ui);
