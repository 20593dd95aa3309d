/* Which files of tensors a walk treats as checkpoints, since data sets come in the same formats. */
#pragma once

#include <stdbool.h>

/* False for a shard that has an index, and for what a trainer saves beside the weights, such as scheduler.pt. */
bool weight_file_stands_alone(const char *path);
/* Whether the file or its directory is named with a word such as "checkpoint", "model" or "epoch". Does no I/O. */
bool weight_file_has_telling_name(const char *path);
/* The stricter test for a format that mostly holds data: the file's own name must have such a word. */
bool weight_file_is_named_as_such(const char *path);
