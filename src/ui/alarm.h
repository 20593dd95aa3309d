/* Tells the user, once, when a run turns NaN while it is watched. */
#pragma once

#include "ui/desk.h"

/* A zeroed one is ready. */
struct alarm {
    struct map known; /* names of the runs that are not news */
    uint64_t divergences;
    bool armed;
};

void alarm_sync(struct alarm *a, struct desk *desk);
