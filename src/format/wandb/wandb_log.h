/* Weights & Biases run files, as a format of logs. */
#pragma once

#include "format/detect.h"
#include "format/log_format.h"

enum match wandb_log_match(struct file_head *head);

extern const struct log_format wandb_log_format;
