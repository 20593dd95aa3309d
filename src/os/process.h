/* This process and others. */
#pragma once

#include <stdbool.h>

/* False once it has ended, even if its parent has yet to reap it. */
bool process_is_running(int pid);
/* The Unix time at which the machine started, by today's clock. Processes' start times count from it. */
double process_epoch(void);

int process_own_id(void);
/* The path of the file that is running, to be freed; NULL if it is gone. */
char *process_own_program(void);
/* Whether that file needs no shared library. */
bool process_is_static(void);
