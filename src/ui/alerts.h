/* Tells the user, once, when a run turns NaN while it is watched, or will not finish before its time limit, and
 * when a host is lost or comes back. */
#pragma once

#include "ui/ui_state.h"

/* A zeroed one is ready. */
struct alerts {
    struct map known;  /* names of the runs that need no alert, and the hosts' notices that have been shown */
    struct map causes; /* a host -> why it was last said to be lost */
    struct map warned; /* ids of the Slurm jobs whose time limits have been announced */
    uint64_t nan_runs_seen;
    bool armed;
};

void alerts_sync(struct alerts *a, struct ui_state *ui);
