/* The JSON file, such as model.safetensors.index.json, whose `weight_map` says which shard has each tensor. The shards
 * are safetensors or PyTorch files. */
#pragma once

#include "format/detect.h"
#include "format/weights_format.h"

extern const struct weights_format shard_index_format;

enum match shard_index_match(struct file_head *head);
/* Whether the file is named as a shard, and its index lies beside it. */
bool shard_has_index(const char *path);
