/* W&B files for tests. Each function appends to a whole file, which may be empty. */
#pragma once

#include "base/buffer.h"

/* A record, in the text format of proto/wandb.proto. Aborts if that is wrong. */
PRINTF_LIKE(2, 3) void wandb_log(struct buffer *file, const char *format, ...);
/* A row as a new client writes it, one second after the step before. */
void wandb_log_value(struct buffer *file, const char *key, int step, double value);
/* A record that tftop skips, with about so many bytes. */
void wandb_log_filler(struct buffer *file, size_t len);
