#include "os/process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <time.h>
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

double process_epoch(void)
{
    struct timespec now;
    struct timespec up;
    clock_gettime(CLOCK_REALTIME, &now);
    clock_gettime(CLOCK_BOOTTIME, &up);
    return (double)(now.tv_sec - up.tv_sec) + (double)(now.tv_nsec - up.tv_nsec) / 1e9;
}

bool process_is_static(void)
{
    return getauxval(AT_BASE) == 0;
}
