/* Finds the process behind each log: the one that the log names, or else one that has it open. */
#pragma once

#include "load/monitor/holders.h"
#include "load/monitor/watched_log.h"

/* Sets each log's `process` and found.process. Appends the paths of the files that get those processes' output, and are
 * not known to be logs. */
void writers_find(const struct holders *h, const watched_logs *logs, int32_t guarded_pid, name_list *other_outputs);
