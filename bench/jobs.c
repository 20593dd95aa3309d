/* What it costs to join the sources of many jobs. */
#include "support/jobs.h"
#include "measure.h"
#include "session.h"
#include "support/files.h"

#include <stdio.h>
#include <sys/stat.h>

enum { STEPS = 1000, APPENDS_A_SECOND = 2, MEASURED_SECONDS = 10 };

static const struct {
    enum job_logger logger;
    const char *before, *after;
} places[] = {{AS_EVENTS, "tensorboard/job", "/events.out.tfevents.1"},
              {AS_TABLE, "tables/version_", "/metrics.csv"},
              {AS_CONSOLE, "slurm/slurm-", ".out"}};

/* Nothing but their curves ties a job's sources together, which is the most work. */
static char *prepare(const struct bench *b, int jobs)
{
    char *const directory = xformat("%s/jobs-%d", b->directory, jobs);
    char *const done = xformat("%s.done", directory);
    const bool is_there = stat(done, &(struct stat){0}) == 0;
    struct buffer log = {0};
    for (int job = 0; !is_there && job < jobs; job++) {
        for (size_t i = 0; i < COUNT_OF(places); i++) {
            char *const path = xformat("%s/%s%d%s", directory, places[i].before, job, places[i].after);
            buffer_truncate(&log, 0);
            training_log(&log, (struct training){(uint64_t)job, 0, STEPS}, places[i].logger);
            file_write(path, buffer_bytes(&log));
            free(path);
        }
    }
    file_write(done, bytes_of(""));
    buffer_free(&log);
    free(done);
    return directory;
}

static void time_loading(const struct bench *b, int jobs)
{
    char *const directory = prepare(b, jobs);
    const char *const joined[] = {b->tftop, "--list", "--format", "jsonl", "--columns", "run", directory, NULL};
    const char *const apart[] = {b->tftop, "--list",  "--format", "jsonl", "--columns",
                                 "run",    "--split", directory,  NULL};
    expect_lines(joined, (uint64_t)jobs);
    expect_lines(apart, COUNT_OF(places) * (uint64_t)jobs);
    const struct cost cost = measure((struct command){joined}, b->repeats);
    const struct cost base = measure((struct command){apart}, b->repeats);
    printf("%d jobs of %zu sources: %.2f s, %.2f s of CPU, %.0f MB; with --split %.2f s\n", jobs, COUNT_OF(places),
           cost.seconds, cost.cpu_seconds, cost.peak_megabytes, base.seconds);
    free(directory);
}

static void print_step(const char *path, int count)
{
    struct buffer line = {0};
    training_log(&line, (struct training){0, STEPS + 10 * count, STEPS + 10 * (count + 1)}, AS_CONSOLE);
    file_append(path, buffer_bytes(&line));
    buffer_free(&line);
}

static void time_following(const struct bench *b, int jobs)
{
    char *const directory = prepare(b, jobs);
    char *const console = xformat("%s/slurm/slurm-0.out", directory);
    struct buffer before = {0};
    file_read(console, &before);
    struct session s = session_start(b, NULL, directory);
    session_await(&s, "trend");
    session_await_rest(&s);
    printf("%d jobs, of which one prints %d lines a second: %.1f%% of a core\n", jobs, APPENDS_A_SECOND,
           100 * session_share_during(&s, APPENDS_A_SECOND, MEASURED_SECONDS, print_step, console));
    session_end(&s);
    file_write(console, buffer_bytes(&before));
    buffer_free(&before);
    free(console);
    free(directory);
}

void bench_jobs(const struct bench *b)
{
    time_loading(b, 500);
    time_loading(b, 5000);
    time_loading(b, 20000);
    time_following(b, 5000);
}
