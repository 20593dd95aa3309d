#include "load/monitor/gpu_query.h"

#include "base/clock.h"
#include "base/limits.h"
#include "load/monitor/command_output.h"

#include <math.h>

enum { PATIENCE_SECONDS = 15, RESTART_SECONDS = 30 };

static void take_reports(struct gpu_query *q)
{
    const size_t taken = gpu_report_take(buffer_bytes(&q->text), &q->report);
    if (taken) {
        memmove(q->text.at, q->text.at + taken, q->text.len - taken);
        q->heard_at = clock_steady();
        q->has_answered = true;
    }
    buffer_truncate(&q->text, taken || q->text.len < LIMIT_GPU_REPORT_BYTES ? q->text.len - taken : 0);
}

static void start(struct gpu_query *q)
{
    static const char *const arguments[] = {"nvidia-smi", "-q", "-d", "MEMORY,UTILIZATION,PIDS", "-l", "2", NULL};
    buffer_truncate(&q->text, 0);
    q->heard_at = q->has_answered ? q->heard_at : clock_steady();
    q->starts_at = INFINITY;
    command_start(&q->command, arguments, NULL);
}

void gpu_query_update(struct gpu_query *q, double deadline)
{
    if (!q->command.pid && clock_steady() >= q->starts_at)
        start(q);
    bool is_open = q->command.pid != 0;
    for (bool waits = is_open; waits; waits = is_open && !q->has_answered && clock_steady() < deadline) {
        is_open = command_output_read(&q->command, q->has_answered ? 0 : deadline, LIMIT_GPU_REPORT_BYTES, &q->text);
        take_reports(q);
    }
    /* One that hangs is left running, since another would hang in the same driver. One that never answered has none. */
    if (q->command.pid && !is_open) {
        command_end(&q->command, true);
        q->starts_at = q->has_answered ? clock_steady() + RESTART_SECONDS : (double)INFINITY;
    }
    q->is_silent = (q->command.pid || q->has_answered) && clock_steady() - q->heard_at > PATIENCE_SECONDS;
    if (q->is_silent)
        gpu_report_free(&q->report);
}

void gpu_query_end(struct gpu_query *q)
{
    command_end(&q->command, false);
    gpu_report_free(&q->report);
    buffer_free(&q->text);
}
