/* Which metrics a table of runs shows, and under which of their spellings. */
#pragma once

#include "query/runs/run_table.h"

/* Appends the one or two tags that best answer "which run is best?". */
void run_table_metrics(const struct run_table *t, name_list *out);
/* Keeps one spelling of each metric, the one that most of the runs use, unless a run has several. */
void metrics_keep_distinct(name_list *tags, const struct run *const *runs, size_t count);
