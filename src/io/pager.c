#include "io/pager.h"

#include "base/vec.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHELL_NOT_FOUND = 127 };

static const char *pager_command(void)
{
    static const char *const variables[] = {"MANPAGER", "PAGER"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *const command = getenv(variables[i]);
        if (command && *command)
            return command;
    }
    return "exec \"$(command -v less || command -v more)\" 2>/dev/null";
}

static bool run_pager(struct bytes text)
{
    FILE *const pager = popen(pager_command(), "w"); // NOLINT(cert-env33-c): the variables hold shell commands
    if (!pager)
        return false;
    /* Ctrl-C is for the pager, which would go on reading the terminal beside the shell. */
    signal(SIGINT, SIG_IGN);
    fwrite(text.data, 1, text.len, pager);
    const int status = pclose(pager);
    return !WIFEXITED(status) || WEXITSTATUS(status) != SHELL_NOT_FOUND;
}

void pager_show(struct bytes text)
{
    if (isatty(STDOUT_FILENO) && run_pager(text))
        return;
    for (size_t i = 0; i < text.len; i++)
        if (text.data[i] != '\b' && (i + 1 == text.len || text.data[i + 1] != '\b'))
            putchar(text.data[i]);
}
