/* What is known of the machine as a whole. */
#pragma once

#include "base/vec.h"

#include <stdbool.h>
#include <stdint.h>

enum { BYTES_IN_GIB = 1 << 30 };

/* A number is NaN if the driver does not give it. */
struct gpu_reading {
    double util;        /* in percent */
    double used, total; /* in bytes */
};

typedef VEC(struct gpu_reading) gpu_readings;

struct host_status {
    gpu_readings gpus;    /* in the order of nvidia-smi */
    bool gpus_are_silent; /* nvidia-smi has stopped answering */
    bool has_sought_jobs;
    uint32_t jobs, jobs_without_logs; /* the user's training jobs */
};
