/* Finds the logs of one process, for --running. It may wait for a file server. */
#pragma once

#include "load/monitor/writers.h"

/* Appends the absolute paths to open. PyTorch keeps no log open, so with `walks` it also looks under the process's
 * directory, and those in its command, for logs that have been written to since it started.
 * Returns whether it found any but the process's output. */
bool log_search(const struct holders *h, struct process *p, bool walks, name_list *out);
