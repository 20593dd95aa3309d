/* What it costs to watch thousands of runs of which a few are live. */
#include "session.h"
#include "workload.h"

#include "base/clock.h"

#include <stdio.h>

enum { LIVE_RUNS = 10, WARM_UP_STEPS = 5, MEASURED_STEPS = 30 };

/* Over one second, the live runs take turns to log a step. Returns the bytes written. */
static uint64_t advance(struct session *s, const char *directory, int step)
{
    const struct workload *const w = &workloads[WORKLOAD_FLEET];
    const double start = clock_steady();
    uint64_t written = 0;

    for (int run = 0; run < LIVE_RUNS; run++) {
        written += workload_append(w, directory, run, w->steps + step);
        while (clock_steady() < start + (run + 1.0) / LIVE_RUNS)
            session_drain(s, 0.005);
    }
    return written;
}

/* Each write follows right on the frame for the one before, which is the worst moment. */
static void time_updates(struct session *s, const char *directory, int step, timings *delays)
{
    session_drain(s, 1);
    for (int i = 0; i < LIVE_RUNS; i++) {
        const double start = clock_steady();
        for (int run = 0; run < LIVE_RUNS; run++)
            workload_append(&workloads[WORKLOAD_FLEET], directory, run, workloads[WORKLOAD_FLEET].steps + step + i);
        VEC_PUSH(delays, session_await(s, "") - start);
        session_drain(s, 0.005);
    }
}

static void watch(const struct bench *b, const char *directory, const char *option)
{
    timings delays = {0};
    uint64_t written = 0;
    for (int run = 0; run < LIVE_RUNS; run++)
        workload_append(&workloads[WORKLOAD_FLEET], directory, run, workloads[WORKLOAD_FLEET].steps);
    struct session s = session_start(b, option, directory);
    session_await(&s, "trend");
    session_drain(&s, 1);

    for (int step = 1; step <= WARM_UP_STEPS; step++)
        advance(&s, directory, step);
    const struct usage before = session_usage(&s);
    const uint64_t received = s.received;
    const double start = clock_steady();
    for (int step = 1; step <= MEASURED_STEPS; step++)
        written += advance(&s, directory, WARM_UP_STEPS + step);
    const struct usage after = session_usage(&s);
    const double share = (after.cpu_seconds - before.cpu_seconds) / (clock_steady() - start);
    const uint64_t sent = s.received - received;
    time_updates(&s, directory, WARM_UP_STEPS + MEASURED_STEPS + 1, &delays);
    printf("%-8s %8.2f %% %8.0f ms %9.0f B %9.0f B %9.0f B %6.0f MB\n", option ? "polling" : "inotify", 100 * share,
           percentile(&delays, 1), (double)written / MEASURED_STEPS,
           (double)(after.bytes_read - before.bytes_read) / MEASURED_STEPS, (double)sent / MEASURED_STEPS,
           session_end(&s));
    for (int run = 0; run < LIVE_RUNS; run++)
        workload_forget_appended(directory, run);
    VEC_FREE(&delays);
}

static void use_table(const struct bench *b, const char *directory)
{
    timings answered = {0};
    struct session s = session_start(b, NULL, directory);
    session_await(&s, "trend");
    session_drain(&s, 1);
    for (int i = 0; i < 20; i++)
        session_press(&s, "2Ojjj\x06hOOld1", &answered, NULL);
    printf("Moving about and sorting the table of runs: median %.1f ms, p99 %.1f ms\n", percentile(&answered, 0.5),
           percentile(&answered, 0.99));
    session_end(&s);
    VEC_FREE(&answered);
}

void bench_follow(const struct bench *b)
{
    char *const directory = workload_prepare(&workloads[WORKLOAD_FLEET], b->directory);
    printf("\n%d runs, of which %d log a step each second; bytes are for one second.\n", workloads[WORKLOAD_FLEET].runs,
           LIVE_RUNS);
    printf("%-8s %10s %11s %11s %11s %11s %9s\n", "follow", "of a core", "worst delay", "logged", "read", "sent",
           "peak");
    watch(b, directory, NULL);
    watch(b, directory, "--poll");
    use_table(b, directory);
    free(directory);
}
