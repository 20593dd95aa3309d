/* Logs of awkward shapes, and a machine with little address space to give. */
#include "base/clock.h"
#include "measure.h"
#include "session.h"
#include "workload.h"

#include <stdio.h>
#include <unistd.h>

enum { STEPS_A_FILE = 10, MEASURED_SECONDS = 20, LIVE_STEPS = 200000, STEPS_A_FLUSH = 10 };

static const struct workload scratch = {"scratch", .runs = 1, .tags = 4, .steps = 1000};

static void write_files(const char *directory, int count, int steps)
{
    for (int i = 0; i < count; i++) {
        char *const path = xformat("%s/run0/events.out.tfevents.%d.copy", directory, i);
        if (steps)
            workload_replace(&scratch, path, scratch.steps + i * STEPS_A_FILE, steps);
        else
            remove(path);
        free(path);
    }
}

static void replace_files(const struct bench *b, int count)
{
    char *const directory = workload_prepare(&scratch, b->directory);
    write_files(directory, count, STEPS_A_FILE - 1);
    struct session s = session_start(b, NULL, directory);
    session_await_rest(&s);
    const double before = session_usage(&s).cpu_seconds;
    write_files(directory, count, STEPS_A_FILE);
    session_await_rest(&s);
    printf("Each of a run's %d files replaced: %.2f s of CPU\n", count, session_usage(&s).cpu_seconds - before);
    session_end(&s);
    write_files(directory, count, 0);
    free(directory);
}

static void log_to_horde(const char *directory, int count)
{
    workload_append(&workloads[WORKLOAD_HORDE], directory, 0, workloads[WORKLOAD_HORDE].steps + count);
}

static void watch_horde(const struct bench *b)
{
    char *const directory = workload_prepare(&workloads[WORKLOAD_HORDE], b->directory);
    log_to_horde(directory, 0);
    struct session s = session_start(b, "--group=regex:run(.)", directory);
    session_await_rest(&s);
    printf("%d runs in groups, one step a second: %.2f%% of a core\n", workloads[WORKLOAD_HORDE].runs,
           100 * session_share_during(&s, 1, MEASURED_SECONDS, log_to_horde, directory));
    session_end(&s);
    workload_forget_appended(directory, 0);
    free(directory);
}

static void chart_laps(const struct bench *b)
{
    const struct workload *const w = &workloads[WORKLOAD_LAPS];
    char *const directory = workload_prepare(w, b->directory);
    timings answered = {0};
    struct session s = session_start(b, NULL, directory);
    session_await_rest(&s);
    session_press(&s, "yyyyyyyyyy", &answered, &(timings){0});
    const double slowest = percentile(&answered, 1);
    printf("%d points whose steps restart %d times: %.0f MB; y takes %.1f ms at worst\n", w->steps,
           w->steps / w->steps_per_lap, session_end(&s), slowest);
    VEC_FREE(&answered);
    free(directory);
}

static void log_steps(struct session *s, const char *directory, int from, int to)
{
    for (int step = from; step < to; step++) {
        workload_append(&scratch, directory, 0, step);
        if (step % STEPS_A_FLUSH == 0)
            session_drain(s, 0);
    }
    session_await_rest(s);
}

/* The second file starts again from the middle of the first. Its own first half warms the allocator. */
static void follow_resumed(const struct bench *b)
{
    char *const directory = workload_prepare(&scratch, b->directory);
    struct session s = session_start(b, NULL, directory);
    session_await_rest(&s);
    log_steps(&s, directory, scratch.steps / 2, LIVE_STEPS);
    const uint64_t before = session_usage(&s).resident_bytes;
    log_steps(&s, directory, LIVE_STEPS, 3 * LIVE_STEPS);
    printf("Live points after a resume: %.1f bytes each\n",
           (double)(session_usage(&s).resident_bytes - before) / (2.0 * LIVE_STEPS * scratch.tags));
    session_end(&s);
    workload_forget_appended(directory, 0);
    free(directory);
}

static void load_in_little_space(const struct bench *b)
{
    const struct workload *const w = &workloads[WORKLOAD_CLUSTER];
    char *const directory = workload_prepare(w, b->directory);
    const char *const argv[] = {
        "sh", "-c", "ulimit -v 200000; exec \"$0\" -j 8 --scalars --format jsonl \"$1\"", b->tftop, directory, NULL};
    expect_lines(argv, workload_series(w));
    printf("-j 8 in 200 MB of address space: loads, in %.0f MB\n",
           measure((struct command){argv}, b->repeats).peak_megabytes);
    free(directory);
}

void bench_extremes(const struct bench *b)
{
    putchar('\n');
    replace_files(b, 500);
    replace_files(b, 5000);
    watch_horde(b);
    chart_laps(b);
    follow_resumed(b);
    load_in_little_space(b);
}
