/* The logs that one training would leave with each logger. */
#pragma once

#include "base/buffer.h"

/* It logs a loss every 10 steps after `from` and up to `to`, and a validation loss every 40. */
struct training {
    uint64_t seed; /* jobs with one seed have the same curves */
    int from, to;
    double delay; /* in seconds, of all its times */
};

enum job_logger { AS_EVENTS, AS_STATE, AS_TABLE, AS_WANDB, AS_CONSOLE };

double training_loss(uint64_t seed, int step);
double training_validation_loss(uint64_t seed, int step);
/* Appends the log. Each logger has its own spellings, and the console rounds. */
void training_log(struct buffer *out, struct training t, enum job_logger logger);
