#include "measure.h"

#include "base/clock.h"
#include "base/vec.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <malloc.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CAPTURE_NOTHING = -1 };

struct child {
    pid_t pid;
    FILE *captured;
};

/* `captured` is the child's descriptor that we read. Its standard output otherwise goes to /dev/null. */
static bool try_start(struct child *c, const char *const *argv, int captured)
{
    char *const *arguments; /* posix_spawn changes none of them, though its signature does not promise it */
    memcpy(&arguments, &argv, sizeof arguments);
    int ends[2];
    posix_spawn_file_actions_t actions;
    if (pipe2(ends, O_CLOEXEC) != 0 || !(c->captured = fdopen(ends[0], "r")))
        err(1, "pipe");
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    if (captured != CAPTURE_NOTHING)
        posix_spawn_file_actions_adddup2(&actions, ends[1], captured);
    const int failure = posix_spawnp(&c->pid, argv[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (failure)
        fclose(c->captured);
    errno = failure;
    return !failure;
}

static struct child start(const char *const *argv, int captured)
{
    struct child c;
    if (!try_start(&c, argv, captured))
        err(1, "%s", argv[0]);
    return c;
}

/* Returns whether it exited with status 0. */
static bool reap(struct child c, struct rusage *usage)
{
    int status;
    fclose(c.captured);
    if (wait4(c.pid, &status, 0, usage) < 0)
        err(1, "wait");
    return status == 0;
}

static bool hear(struct child c, const char *text)
{
    char line[1024];
    while (fgets(line, sizeof line, c.captured))
        if (strstr(line, text))
            return true;
    return false;
}

/* A child's peak memory starts from its parent's. */
static void forget_own_peak(void)
{
    malloc_trim(0);
    FILE *const control = fopen("/proc/self/clear_refs", "w");
    if (!control || fputs("5", control) < 0 || fclose(control) != 0)
        err(1, "/proc/self/clear_refs");
}

static struct cost measure_once(struct command command)
{
    struct rusage usage;
    forget_own_peak();
    const double began = clock_steady();
    const struct child c = start(command.argv, command.until ? STDERR_FILENO : CAPTURE_NOTHING);
    if (!(command.until ? hear(c, command.until) : reap(c, &usage)))
        errx(1, "%s failed", command.argv[0]);
    const double seconds = clock_steady() - began;
    if (command.until) {
        kill(c.pid, SIGKILL);
        reap(c, &usage);
    }
    struct timeval cpu;
    timeradd(&usage.ru_utime, &usage.ru_stime, &cpu);
    return (struct cost){seconds, (double)usage.ru_maxrss * 1024 / 1e6, (double)cpu.tv_sec + (double)cpu.tv_usec / 1e6};
}

static int compare_seconds(const void *a, const void *b)
{
    return ORDER(*(const double *)a, *(const double *)b);
}

static double median(double *seconds, int count)
{
    qsort(seconds, (size_t)count, sizeof *seconds, compare_seconds);
    return (seconds[(count - 1) / 2] + seconds[count / 2]) / 2;
}

struct cost measure(struct command command, int repeats)
{
    double seconds[MOST_REPEATS] = {0};
    double cpu_seconds[MOST_REPEATS] = {0};
    double peak = 0;
    for (int i = 0; i < repeats; i++) {
        const struct cost once = measure_once(command);
        seconds[i] = once.seconds;
        cpu_seconds[i] = once.cpu_seconds;
        peak = MAX(peak, once.peak_megabytes);
    }
    return (struct cost){median(seconds, repeats), peak, median(cpu_seconds, repeats)};
}

void expect_lines(const char *const *argv, uint64_t expected)
{
    const struct child c = start(argv, STDOUT_FILENO);
    uint64_t lines = 0;
    for (int byte; (byte = getc_unlocked(c.captured)) != EOF;)
        lines += byte == '\n';
    if (!reap(c, NULL))
        errx(1, "%s failed", argv[0]);
    if (lines != expected)
        errx(1, "%s printed %" PRIu64 " lines instead of %" PRIu64, argv[0], lines, expected);
}

bool read_first_line(const char *const *argv, char *line, int size)
{
    struct child c;
    if (!try_start(&c, argv, STDOUT_FILENO))
        return false;
    const bool printed = fgets(line, size, c.captured) != NULL;
    kill(c.pid, SIGKILL);
    reap(c, NULL);
    if (printed)
        line[strcspn(line, "\n")] = '\0';
    return printed;
}
