/* The directories of torch.distributed.checkpoint. The pickle .metadata says where in the ranks' .distcp files each
 * piece of each tensor lies. */
#pragma once

#include "format/weights_format.h"

/* It lists the checkpoint that any of those files belongs to. */
extern const struct weights_format distributed_format;
