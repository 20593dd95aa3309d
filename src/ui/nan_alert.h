/* Tells the user, once, when a run turns NaN while it is watched. */
#pragma once

#include "ui/ui_state.h"

/* A zeroed one is ready. */
struct nan_alert {
    struct map known; /* names of the runs that need no alert */
    uint64_t nan_runs_seen;
    bool armed;
};

void nan_alert_sync(struct nan_alert *a, struct ui_state *ui);
