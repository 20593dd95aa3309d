/* What it costs to watch the processes of a crowded machine. */
#include "base/clock.h"
#include "measure.h"
#include "session.h"
#include "support/files.h"
#include "support/jobs.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RUNS = 5000, PROCESSES = 2000, JOBS = 50, WORKERS = 8, OPEN_FILES = 20, STEPS = 200, MEASURED_SECONDS = 40 };

static void write_run(const char *directory, int run, int pid, double created)
{
    char host[256] = "";
    struct buffer log = {0};
    gethostname(host, sizeof host - 1);
    char *const path = xformat("%s/run%d/events.out.tfevents.%.0f.%s.%d.0", directory, run, created, host, pid);
    training_log(&log, (struct training){(uint64_t)run, 0, STEPS}, AS_EVENTS);
    file_write(path, buffer_bytes(&log));
    buffer_free(&log);
    free(path);
}

/* It ends when the pipe is closed. */
static int start_process(const int lifeline[2], int workers, const char *own_file)
{
    const pid_t pid = fork();
    if (pid)
        return pid;
    close(lifeline[1]);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    for (int i = 0; i < OPEN_FILES; i++)
        open(i % 4 ? "/dev/null" : own_file, i % 8 ? O_RDONLY : O_WRONLY);
    for (int i = 0; i < workers && fork(); i++)
        continue;
    _exit(read(lifeline[0], &(char){0}, 1) != 0);
}

static void do_nothing(const char *path, int count)
{
    (void)path;
    (void)count;
}

static void time_watching(const struct bench *b, const char *directory, const char *option)
{
    const char *const list[] = {b->tftop, "--list", "--format", "jsonl", directory, option, NULL};
    expect_lines(list, RUNS);
    const struct cost cost = measure((struct command){list}, b->repeats);
    struct session s = session_start(b, option, directory);
    session_await(&s, "trend");
    session_await_rest(&s);
    printf("%-14s  %.2f%% of a core; --list %.2f s\n", option ? option : "by default",
           100 * session_share_during(&s, 1, MEASURED_SECONDS, do_nothing, directory), cost.seconds);
    session_end(&s);
}

void bench_processes(const struct bench *b)
{
    char *const directory = xformat("%s/processes", b->directory);
    char *const own_file = xformat("%s.open", directory);
    int lifeline[2];
    if (pipe2(lifeline, O_CLOEXEC) != 0)
        return;
    remove_tree(directory);
    file_write(own_file, bytes_of(""));
    for (int i = 0; i < JOBS; i++)
        write_run(directory, i, start_process(lifeline, WORKERS, own_file), clock_wall());
    for (int i = JOBS * (1 + WORKERS); i < PROCESSES; i++)
        start_process(lifeline, 0, own_file);
    for (int i = JOBS; i < RUNS; i++)
        write_run(directory, i, i, 1e9);
    printf("%d runs and %d processes, among them %d jobs of %d\n", RUNS, PROCESSES, JOBS, 1 + WORKERS);
    time_watching(b, directory, NULL);
    time_watching(b, directory, "--no-processes");
    close(lifeline[0]);
    close(lifeline[1]);
    while (wait(NULL) > 0)
        continue;
    remove_tree(directory);
    free(own_file);
    free(directory);
}
