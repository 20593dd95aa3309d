/* Linked into a copy of tftop. While a file named `dead` exists, every call that a file server would have to answer
 * makes a file named `hung-CALL` and does not return. With a file named `overflow`, a read runs out of stack; with one
 * named `failing`, it fails and makes `failed`. Not even root can list a directory named `forbidden`. */
#include "support/wrap.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void ask_server(const char *marker)
{
    if (access("dead", F_OK) != 0)
        return;
    close(creat(marker, 0666));
    while (access("dead", F_OK) == 0)
        poll(NULL, 0, 20);
}

static int descend(const volatile char *above)
{
    const volatile char frame[256] = {*above};
    return *frame ? descend(frame) + *frame : 0;
}

WRAP(ssize_t, pread, (int fd, void *out, size_t len, off_t offset))
{
    if (access("overflow", F_OK) == 0)
        return descend("x");
    if (access("failing", F_OK) == 0) {
        close(creat("failed", 0666));
        errno = EIO;
        return -1;
    }
    ask_server("hung-pread");
    return __real_pread(fd, out, len, offset);
}

/* A client may go on answering these from its cache, for which a file named `cached` stands. */
static void ask_cache(const char *marker)
{
    if (access("cached", F_OK) != 0)
        ask_server(marker);
}

/* While a file named `dead-home` exists, only the dot files of a directory named `home` hang. What is in a directory
 * named `lost` always does. */
WRAP(int, stat, (const char *path, struct stat *status))
{
    while (strstr(path, "lost/") || (strstr(path, "/home/.") && access("dead-home", F_OK) == 0))
        poll(NULL, 0, 20);
    ask_cache("hung-stat");
    return __real_stat(path, status);
}

WRAP(int, fstat, (int fd, struct stat *status))
{
    ask_cache("hung-stat");
    return __real_fstat(fd, status);
}

WRAP(int, fstatat, (int directory, const char *path, struct stat *status, int flags))
{
    ask_cache("hung-stat");
    return __real_fstatat(directory, path, status, flags);
}

WRAP(DIR *, opendir, (const char *path))
{
    ask_cache("hung-stat");
    if (strstr(path, "/forbidden")) {
        errno = EACCES;
        return NULL;
    }
    return __real_opendir(path);
}
