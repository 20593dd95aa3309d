/* The settings that Transformers, Diffusers and PEFT save beside a model's weights. */
#pragma once

#include "graph/compare/difference.h"

/* Adds a difference for each setting that lies beside both checkpoints, and has two values. Blocks. */
void compare_configs(struct differences *out, const char *const checkpoints[SIDES]);
