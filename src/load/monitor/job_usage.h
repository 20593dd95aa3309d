/* Adds up what each job uses: its writer, the launcher above that, and every process under them. */
#pragma once

#include "load/monitor/gpu_report.h"
#include "load/monitor/watched_log.h"

/* Sets found.usage and the launcher of each log. Memory that forked workers share is counted once only if `is_exact`,
 * since measuring that is slow. */
void job_usage_measure(struct process_table *t, const watched_logs *logs, const struct gpu_report *gpus, bool is_exact);
