/* Tells the user, once, when a run turns NaN while it is watched, or will not finish before its time limit, and
 * when a host is lost or comes back. */
#pragma once

#include "query/host_text.h"
#include "ui/ui_state.h"

/* A zeroed one is ready. */
struct alerts {
    struct map known; /* names of the runs that need no alert */
    struct host_news hosts;
    struct map warned; /* ids of the Slurm jobs whose time limits have been announced */
    uint64_t nan_runs_seen;
    bool armed;
};

void alerts_sync(struct alerts *a, struct ui_state *ui);
