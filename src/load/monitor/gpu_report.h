/* Parses what `nvidia-smi -q -d MEMORY,UTILIZATION,PIDS` prints. It is the one query that gives both the GPUs and their
 * processes, and its keys are those that its manual lists. */
#pragma once

#include "base/bytes.h"
#include "model/host.h"

struct gpu_user {
    int32_t pid;
    uint32_t gpu;
    double memory; /* in bytes; NaN if it is not known */
};

/* A zeroed one is empty. */
struct gpu_report {
    gpu_readings gpus;
    VEC(struct gpu_user) users;
};

/* Replaces *out with the last whole report in the text. Returns how much of the text is done with, which is 0 if it has
 * no such report. */
size_t gpu_report_take(struct bytes text, struct gpu_report *out);
void gpu_report_free(struct gpu_report *report);
