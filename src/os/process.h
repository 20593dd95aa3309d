/* Other processes. */
#pragma once

#include <stdbool.h>

/* False once it has ended, even if its parent has yet to reap it. */
bool process_is_running(int pid);
