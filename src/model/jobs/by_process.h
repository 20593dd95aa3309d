/* Finds the sources that one process writes, and the consoles that get its output. */
#pragma once

#include "model/jobs/pairs.h"

void pair_by_process(const source_list *sources, struct pairs *out);
/* Of all that pair_by_process looks at in the set. */
uint64_t process_digest(const struct file_set *set);
