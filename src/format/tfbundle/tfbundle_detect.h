/* Recognises the files of a TensorFlow checkpoint. */
#pragma once

#include "format/detect.h"

enum match tfbundle_match_index(struct file_head *head);
/* The text file named `checkpoint`. */
enum match tfbundle_match_state(struct file_head *head);
/* Like model.ckpt.data-00000-of-00002. */
bool tfbundle_is_shard_path(const char *path);
/* What is wrong with a file that was not recognised, if its shard shows it to be an index; else NULL. */
const char *tfbundle_diagnose_index(const char *path);
/* Whether the path is that of an index, or of a single-file checkpoint or its first shard. */
bool tfbundle_stands_for_checkpoint(const char *path);
