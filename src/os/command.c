#include "os/command.h"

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

enum { PATIENCE_MS = 1000, PAUSE_MS = 2, MOST_STARTED = 8 };

static _Atomic pid_t started_commands[MOST_STARTED];

/* With no input, it is in the background: it has a process group of its own, and the terminal's keys do not reach it.
 */
static bool spawn(const char *const *arguments, char *const *environment, int input, int output, pid_t *child)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    if (input < 0)
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    else
        posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);

    sigset_t none;
    sigset_t broken_pipe; /* tftop ignores it, but it is what ends the program if tftop is killed */
    sigemptyset(&none);
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &broken_pipe);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | (input < 0 ? POSIX_SPAWN_SETPGROUP : 0));

    /* posix_spawnp takes a non-const argv, but does not modify it. */
    char *const *list;
    memcpy(&list, &arguments, sizeof list);
    const bool started = posix_spawnp(child, arguments[0], &files, &attributes, list, environment) == 0;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return started;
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
        pwrite(file, input, len, 0) == (ssize_t)len && spawn(arguments, environ, file, STDERR_FILENO, &child);
    close(file);
    return started && succeeds_in_time(child);
}

bool command_read(const char *const *arguments, char *out, size_t size)
{
    const int file = memfd_create("output", MFD_CLOEXEC);
    if (file < 0)
        return false;
    pid_t child;
    const bool succeeded =
        spawn(arguments, environ, file, file, &child) && succeeds_in_time(child) && lseek(file, 0, SEEK_SET) == 0;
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

bool command_start(struct command *c, const char *const *arguments, char *const *environment)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int ends[2];
    pid_t child;
    pthread_once(&once, arrange_killing);
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    const bool started = spawn(arguments, environment ? environment : environ, -1, ends[1], &child);
    close(ends[1]);
    if (!started) {
        close(ends[0]);
        return false;
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    replace_started(0, child);
    *c = (struct command){child, ends[0]};
    return true;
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
