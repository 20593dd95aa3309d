/* Preloaded into a program, makes each lookup and read under $SLOW_MOUNT take 3 ms, as on NFS. */
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DELAY_MICROSECONDS = 3000, MOST_FILES = 65536 };

static atomic_bool is_on_mount[MOST_FILES];

static bool wait_for_path(const char *path)
{
    const char *const mount = getenv("SLOW_MOUNT");
    const bool is_slow = mount && strncmp(path, mount, strlen(mount)) == 0;
    if (is_slow)
        usleep(DELAY_MICROSECONDS);
    return is_slow;
}

static void wait_for_file(int fd)
{
    if (fd >= 0 && fd < MOST_FILES && is_on_mount[fd])
        usleep(DELAY_MICROSECONDS);
}

static void note_file(int fd, bool is_slow)
{
    if (fd >= 0 && fd < MOST_FILES)
        is_on_mount[fd] = is_slow;
}

#define REAL(name) (__extension__(__typeof__(&(name))) dlsym(RTLD_NEXT, #name))

#define AFTER(wait, type, name, parameters, ...) \
    type name parameters                         \
    {                                            \
        wait;                                    \
        return REAL(name)(__VA_ARGS__);          \
    }

#define OPEN(name)                                                      \
    int name(const char *path, int flags, ...)                          \
    {                                                                   \
        va_list rest;                                                   \
        va_start(rest, flags);                                          \
        const mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0; \
        va_end(rest);                                                   \
        const bool is_slow = wait_for_path(path);                       \
        const int fd = REAL(name)(path, flags, mode);                   \
        note_file(fd, is_slow);                                         \
        return fd;                                                      \
    }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved names
OPEN(open)
OPEN(open64)
AFTER(note_file(fd, false), int, close, (int fd), fd)
AFTER(wait_for_path(path), int, stat, (const char *path, struct stat *out), path, out)
AFTER(wait_for_path(path), int, stat64, (const char *path, struct stat64 *out), path, out)
AFTER(wait_for_path(path), int, statx, (int at, const char *path, int flags, unsigned mask, struct statx *out), at,
      path, flags, mask, out)
AFTER(wait_for_path(path), int, access, (const char *path, int mode), path, mode)
AFTER(wait_for_path(path), DIR *, opendir, (const char *path), path)
AFTER(wait_for_path(path), int, inotify_add_watch, (int queue, const char *path, uint32_t mask), queue, path, mask)
AFTER(wait_for_file(fd), ssize_t, read, (int fd, void *out, size_t len), fd, out, len)
AFTER(wait_for_file(fd), ssize_t, pread, (int fd, void *out, size_t len, off_t offset), fd, out, len, offset)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
