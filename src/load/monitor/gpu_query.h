/* Keeps one nvidia-smi running, and reads its reports. Belongs to one thread at a time. */
#pragma once

#include "base/buffer.h"
#include "load/monitor/gpu_report.h"
#include "os/command.h"

/* A zeroed one has not started. */
struct gpu_query {
    struct gpu_report report; /* empty unless it is recent */
    bool is_silent;           /* it is running, or has answered before, but gives no report */

    struct command command;
    struct buffer text;
    double starts_at, heard_at; /* clock_steady times */
    bool has_answered;
};

/* Takes the reports that have come. Waits only for the first, until the clock_steady deadline. */
void gpu_query_update(struct gpu_query *q, double deadline);
void gpu_query_end(struct gpu_query *q);
