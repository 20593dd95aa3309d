/* Replays a small recorded training into a temporary directory, as if it were running now. */
#pragma once

#include "base/error.h"

/* Returns the log directory, or NULL with the reason. Call it once. If `live`, a thread goes on writing for a minute
 * or two; otherwise the training has just ended. The directory is removed by quick_exit or a signal to stop. */
const char *demo_start(bool live, struct error *err);
