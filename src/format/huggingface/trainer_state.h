/* The trainer_state.json that HuggingFace's Trainer writes, whole, into each checkpoint. */
#pragma once

#include "format/detect.h"
#include "format/json/json_scan.h"
#include "format/log_format.h"

enum match trainer_state_match(struct file_head *head);
/* Whether an entry of the history sums up a finished run, and so holds no points of a curve. */
bool trainer_entry_is_summary(const struct scanned *entry);

extern const struct log_format trainer_state_format;
