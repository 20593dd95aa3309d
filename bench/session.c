#include "session.h"

#include "base/bytes.h"
#include "base/clock.h"

#include <err.h>
#include <math.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PATIENCE_SECONDS 60.0
/* A frame is written without pause, and one that refines it follows within its own drawing time. */
#define FRAME_GAP_SECONDS 0.002
#define SETTLED_SECONDS 0.04
#define RESTING_SHARE 0.05
enum { CHUNK = 1 << 16, MOST_OPEN_FILES = 256 };

struct session session_run(const char *const *argv)
{
    char *const *arguments; /* execv changes none of them, though its signature does not promise it */
    memcpy((void *)&arguments, (const void *)&argv, sizeof arguments);
    struct session s = {.started = clock_steady()};
    s.pid = forkpty(&s.terminal, NULL, NULL,
                    &(struct winsize){.ws_row = 50, .ws_col = 200, .ws_xpixel = 2000, .ws_ypixel = 1000});
    if (s.pid < 0)
        err(1, "forkpty");
    if (s.pid > 0)
        return s;
    setenv("TERM", "xterm-256color", 1);
    unsetenv("TMUX");
    setenv("LC_ALL", "C.UTF-8", 1);
    /* Nothing can be read or saved there, so that every session starts alike. */
    setenv("XDG_CONFIG_HOME", "/dev/null", 1);
    setenv("XDG_STATE_HOME", "/dev/null", 1);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){MOST_OPEN_FILES, MOST_OPEN_FILES});
    execv(argv[0], arguments);
    _exit(127);
}

struct session session_start(const struct bench *b, const char *option, const char *path)
{
    return session_run((const char *[]){b->tftop, path, option, NULL});
}

void session_kill(struct session *s)
{
    int status;
    if (kill(s->pid, SIGKILL) != 0 || waitpid(s->pid, &status, 0) < 0 || !WIFSIGNALED(status))
        errx(1, "the program ended early");
    close(s->terminal);
}

double session_end(struct session *s)
{
    struct rusage usage;
    int status;
    kill(s->pid, SIGTERM);
    for (char rest[CHUNK]; read(s->terminal, rest, sizeof rest) > 0;) {
    }
    if (wait4(s->pid, &status, 0, &usage) < 0 || status != 0)
        errx(1, "tftop failed");
    close(s->terminal);
    return (double)usage.ru_maxrss * 1024 / 1e6;
}

/* Returns 0 if nothing comes in time. */
static size_t receive(struct session *s, char *out, double seconds)
{
    if (poll(&(struct pollfd){.fd = s->terminal, .events = POLLIN}, 1, (int)(seconds * 1000)) == 0)
        return 0;
    const ssize_t got = read(s->terminal, out, CHUNK);
    if (got <= 0)
        errx(1, "the program ended early");
    s->received += (uint64_t)got;
    /* A terminal tells its attributes, here those of one without pixels. */
    if (memmem(out, (size_t)got, "\033[c", 3) && write(s->terminal, "\033[?62c", 6) != 6)
        err(1, "write");
    return (size_t)got;
}

double session_await(struct session *s, const char *text)
{
    enum { OVERLAP = 64 };
    char seen[OVERLAP + CHUNK] = {0};
    for (size_t got; (got = receive(s, seen + OVERLAP, PATIENCE_SECONDS)); memmove(seen, seen + got, OVERLAP))
        if (memmem(seen, OVERLAP + got, text, strlen(text)))
            return clock_steady();
    errx(1, "the program never showed '%s'", text);
}

double session_drain(struct session *s, double silence)
{
    double last = NAN;
    for (char ignored[CHUNK]; receive(s, ignored, silence);)
        last = clock_steady();
    return last;
}

void session_press(struct session *s, const char *keys, timings *answered, timings *settled)
{
    for (; *keys; keys++) {
        session_drain(s, 0);
        const double pressed = clock_steady();
        if (write(s->terminal, keys, 1) != 1)
            err(1, "write");
        const double begun = session_await(s, "");
        const double whole = fmax(begun, session_drain(s, FRAME_GAP_SECONDS));
        VEC_PUSH(answered, whole - pressed);
        if (settled)
            VEC_PUSH(settled, fmax(whole, session_drain(s, SETTLED_SECONDS)) - pressed);
    }
}

static int compare_timings(const void *a, const void *b)
{
    return ORDER(*(const double *)a, *(const double *)b);
}

double percentile(timings *t, double share)
{
    VEC_SORT(t, compare_timings);
    return t->len ? 1000 * t->at[(size_t)ceil(share * (double)t->len) - 1] : (double)NAN;
}

/* The number after a label in one of the program's files in /proc. */
static uint64_t proc_number(const struct session *s, const char *file, const char *label)
{
    char *const path = xformat("/proc/%d/%s", s->pid, file);
    FILE *const in = fopen(path, "r");
    char line[256] = "";
    while (!bytes_starts(bytes_of(line), label))
        if (!in || !fgets(line, sizeof line, in))
            err(1, "%s", path);
    fclose(in);
    free(path);
    return strtoull(line + strlen(label), NULL, 10);
}

struct usage session_usage(const struct session *s)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(s->pid, &clock) || clock_gettime(clock, &used))
        err(1, "the clock of tftop");
    return (struct usage){(double)used.tv_sec + (double)used.tv_nsec / 1e9, proc_number(s, "io", "rchar:"),
                          proc_number(s, "status", "VmRSS:") * 1024};
}

static void drain_until(struct session *s, double time)
{
    for (char ignored[CHUNK]; clock_steady() < time;)
        receive(s, ignored, 0.005);
}

void session_await_rest(struct session *s)
{
    for (double before = -1; session_usage(s).cpu_seconds > before + RESTING_SHARE;) {
        before = session_usage(s).cpu_seconds;
        drain_until(s, clock_steady() + 1);
    }
}

double session_share_during(struct session *s, int rate, int seconds, void (*act)(const char *path, int count),
                            const char *path)
{
    const double before = session_usage(s).cpu_seconds;
    const double start = clock_steady();
    for (int i = 0; i < rate * seconds; i++) {
        act(path, i);
        drain_until(s, start + (i + 1.0) / rate);
    }
    return (session_usage(s).cpu_seconds - before) / (clock_steady() - start);
}
