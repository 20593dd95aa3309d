/* This process and others. */
#pragma once

#include <stdbool.h>

/* False once it has ended, even if its parent has yet to reap it. */
bool process_is_running(int pid);
/* The Unix time at which the machine started, by today's clock. Processes' start times count from it. */
double process_epoch(void);

/* Whether this program needs no shared library. */
bool process_is_static(void);
