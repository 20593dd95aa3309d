/* The trainer_state.json that HuggingFace's Trainer writes, whole, into each checkpoint. */
#pragma once

#include "format/detect.h"
#include "format/log_format.h"

enum match trainer_state_match(struct file_head *head);

extern const struct log_format trainer_state_format;
