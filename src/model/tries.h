/* Combines the files of a job that was stopped and restarted; each attempt is a "try". Internal to the model. */
#pragma once

#include "model/file_set.h"

/* Of the logs that are saved whole with each checkpoint, the one to use; NULL if there are none. */
const struct log_file *tries_current_state(const struct file_set *set);
/* Where steps count logger calls from 0 in each attempt, shifts them to continue from the previous attempt. The files
 * must be in order. Returns whether any shift changed. */
bool tries_count_on(struct file_set *set);
