#include "os/command.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STREAMS = 3,
    PATIENCE_MS = 1000,
    PARTING_MS = 100,
    PAUSE_MS = 2,
    MOST_STARTED = 512,
    ROOMY_PIPE_BYTES = 256 << 10
};

static _Atomic pid_t started_commands[MOST_STARTED];

/* A stream of -1 is /dev/null. In the background it has a process group of its own, and the terminal's keys do not
 * reach it. Returns errno or 0. */
static int spawn(const char *const *arguments, char *const *environment, const int streams[STREAMS], bool in_background,
                 pid_t *child)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    for (int i = 0; i < STREAMS; i++) {
        if (streams[i] < 0)
            posix_spawn_file_actions_addopen(&files, i, "/dev/null", O_RDWR, 0);
        else
            posix_spawn_file_actions_adddup2(&files, streams[i], i);
    }

    sigset_t none;
    sigset_t defaults;
    sigemptyset(&none);
    sigemptyset(&defaults);
    sigaddset(&defaults, SIGPIPE); /* tftop ignores it, but it is what ends the program if tftop is killed */
    sigaddset(&defaults, SIGTTIN); /* a shell ignores these two within $(...) */
    sigaddset(&defaults, SIGTTOU);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &defaults);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              (in_background ? POSIX_SPAWN_SETPGROUP : 0));

    /* posix_spawnp takes a non-const argv, but does not modify it. */
    char *const *list;
    memcpy(&list, &arguments, sizeof list);
    const int failure = posix_spawnp(child, arguments[0], &files, &attributes, list, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

/* False if it is still running after a second. */
static bool await_exit(pid_t child, int *status)
{
    for (int waited = 0; waited < PATIENCE_MS; waited += PAUSE_MS) {
        if (waitpid(child, status, WNOHANG))
            return true;
        poll(NULL, 0, PAUSE_MS);
    }
    return false;
}

/* A process that is stuck in a driver outlives even SIGKILL, so that is not waited for without limit either. */
static bool succeeds_in_time(pid_t child)
{
    int status = -1;
    if (await_exit(child, &status))
        return status == 0;
    kill(child, SIGKILL);
    await_exit(child, &status);
    return false;
}

bool command_run(const char *const *arguments, const void *input, size_t len)
{
    /* Unlike a pipe, this takes all of the input whether or not the program reads it. */
    const int file = memfd_create("input", MFD_CLOEXEC);
    if (file < 0)
        return false;
    pid_t child;
    const bool started =
        pwrite(file, input, len, 0) == (ssize_t)len && !spawn(arguments, environ, (int[]){file, -1, -1}, false, &child);
    close(file);
    return started && succeeds_in_time(child);
}

bool command_read(const char *const *arguments, char *out, size_t size)
{
    const int file = memfd_create("output", MFD_CLOEXEC);
    if (file < 0)
        return false;
    pid_t child;
    const bool succeeded = !spawn(arguments, environ, (int[]){file, file, -1}, false, &child) &&
                           succeeds_in_time(child) && lseek(file, 0, SEEK_SET) == 0;
    const ssize_t len = succeeded ? read(file, out, size - 1) : -1;
    close(file);
    out[len > 0 ? len : 0] = '\0';
    return len >= 0;
}

static void kill_started(void)
{
    for (size_t i = 0; i < MOST_STARTED; i++) {
        const pid_t child = started_commands[i];
        if (child)
            kill(-child, SIGKILL);
    }
}

static void arrange_killing(void)
{
    at_quick_exit(kill_started);
}

static void replace_started(pid_t old, pid_t new)
{
    for (size_t i = 0; i < MOST_STARTED; i++)
        if (atomic_compare_exchange_strong(&started_commands[i], &(pid_t){old}, new))
            return;
}

/* Returns errno or 0. */
static int start_in_background(const char *const *arguments, char *const *environment, const int streams[STREAMS],
                               int *pid)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, arrange_killing);
    pid_t child = 0;
    const int failure = spawn(arguments, environment, streams, true, &child);
    *pid = failure ? 0 : child;
    replace_started(0, *pid);
    return failure;
}

bool command_start(struct command *c, const char *const *arguments, char *const *environment)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    start_in_background(arguments, environment ? environment : environ, (int[]){-1, ends[1], -1}, &c->pid);
    close(ends[1]);
    c->output = ends[0];
    if (c->pid)
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
    else
        close(ends[0]);
    return c->pid;
}

bool command_end(struct command *c, bool has_closed_output)
{
    const pid_t child = c->pid;
    if (!child)
        return false;
    c->pid = 0;
    close(c->output);
    if (!has_closed_output)
        kill(-child, SIGKILL);
    replace_started(child, 0);
    return succeeds_in_time(child);
}

static void close_all(const int fds[STREAMS])
{
    for (size_t i = 0; i < STREAMS; i++)
        if (fds[i] >= 0)
            close(fds[i]);
}

int subprocess_start(struct subprocess *c, const char *const *arguments)
{
    int ours[STREAMS];
    int theirs[STREAMS];
    int failure = 0;
    for (size_t i = 0; i < STREAMS; i++) {
        int ends[2] = {-1, -1};
        failure = pipe2(ends, O_CLOEXEC) == 0 ? failure : errno;
        ours[i] = ends[i == STDIN_FILENO];
        theirs[i] = ends[i != STDIN_FILENO];
    }
    *c = (struct subprocess){0, ours[STDIN_FILENO], ours[STDOUT_FILENO], ours[STDERR_FILENO]};
    failure = failure ? failure : start_in_background(arguments, environ, theirs, &c->pid);
    close_all(theirs);
    fcntl(c->output, F_SETPIPE_SZ, ROOMY_PIPE_BYTES);
    if (failure)
        close_all(ours);
    return failure;
}

/* Leaves the program to be waited for, so that its pid is not given to another. */
static siginfo_t peek(const struct subprocess *c, int changes)
{
    siginfo_t info = {0};
    waitid(P_PID, (id_t)c->pid, &info, changes | WNOHANG | WNOWAIT);
    return info;
}

bool subprocess_wants_terminal(const struct subprocess *c)
{
    const siginfo_t info = peek(c, WSTOPPED);
    return info.si_pid && (info.si_status == SIGTTIN || info.si_status == SIGTTOU);
}

int subprocess_end(struct subprocess *c)
{
    int status = 0;
    close_all((int[]){c->input, c->output, c->errors});
    for (int waited = 0; waited < PARTING_MS && !peek(c, WEXITED).si_pid; waited += PAUSE_MS)
        poll(NULL, 0, PAUSE_MS);
    kill(-c->pid, SIGKILL);
    replace_started(c->pid, 0);
    await_exit(c->pid, &status);
    c->pid = 0;
    return status;
}
