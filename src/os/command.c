#include "os/command.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 1000, PAUSE_MS = 2 };

static bool spawn(const char *const *arguments, int input, int output, pid_t *child)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);

    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    /* posix_spawnp takes a non-const argv, but does not modify it. */
    char *const *list;
    memcpy(&list, &arguments, sizeof list);
    const bool started = posix_spawnp(child, arguments[0], &files, &attributes, list, environ) == 0;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return started;
}

static bool succeeds_in_time(pid_t child)
{
    for (int waited = 0; waited < PATIENCE_MS; waited += PAUSE_MS) {
        int status;
        const pid_t ended = waitpid(child, &status, WNOHANG);
        if (ended)
            return ended == child && WIFEXITED(status) && WEXITSTATUS(status) == 0;
        poll(NULL, 0, PAUSE_MS);
    }
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    return false;
}

bool command_run(const char *const *arguments, const void *input, size_t len)
{
    /* Unlike a pipe, this takes all of the input whether or not the program reads it. */
    const int file = memfd_create("input", MFD_CLOEXEC);
    if (file < 0)
        return false;
    pid_t child;
    const bool started = pwrite(file, input, len, 0) == (ssize_t)len && spawn(arguments, file, STDERR_FILENO, &child);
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
        spawn(arguments, file, file, &child) && succeeds_in_time(child) && lseek(file, 0, SEEK_SET) == 0;
    const ssize_t len = succeeded ? read(file, out, size - 1) : -1;
    close(file);
    out[len > 0 ? len : 0] = '\0';
    return len >= 0;
}
