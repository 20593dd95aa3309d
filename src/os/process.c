#include "os/process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

bool process_is_running(int pid)
{
    /* Prefer a pidfd, since kill() still finds a zombie. Before Linux 5.3, kill() is the only way. */
    struct pollfd ended = {.fd = (int)syscall(SYS_pidfd_open, pid, 0), .events = POLLIN};
    if (ended.fd < 0)
        return kill(pid, 0) == 0 || errno == EPERM;
    const bool running = poll(&ended, 1, 0) <= 0;
    close(ended.fd);
    return running;
}
