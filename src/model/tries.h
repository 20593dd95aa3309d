/* What it means for a run's files that its job was stopped and started again. For the model alone. */
#pragma once

#include "model/file_set.h"

/* Of the logs that are saved whole with each checkpoint, the one that counts; NULL if there are none. */
const struct log_file *tries_current_state(const struct file_set *set);
/* Makes steps that count calls from 0 in each try go on from the try before. The files must be in order. Returns
 * whether any points have moved. */
bool tries_count_on(struct file_set *set);
