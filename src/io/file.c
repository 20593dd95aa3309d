#include "io/file.h"

#include "base/alloc.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_stamp_equal(const struct file_stamp *a, const struct file_stamp *b)
{
    return a->device == b->device && a->inode == b->inode && a->size == b->size && a->modified_ns == b->modified_ns &&
           a->changed_ns == b->changed_ns;
}

static int64_t nanoseconds(struct timespec t)
{
    return (int64_t)((uint64_t)t.tv_sec * 1000000000U + (uint64_t)t.tv_nsec);
}

static enum file_type type_of(mode_t mode)
{
    if (S_ISREG(mode))
        return TYPE_REGULAR;
    if (S_ISDIR(mode))
        return TYPE_DIRECTORY;
    return S_ISLNK(mode) || mode == 0 ? TYPE_UNRESOLVED : TYPE_SPECIAL;
}

static int take_status(int result, const struct stat *status, struct file_status *out)
{
    *out = (struct file_status){0};
    if (result != 0)
        return errno;
    out->type = type_of(status->st_mode);
    out->stamp = (struct file_stamp){status->st_dev, status->st_ino, (uint64_t)status->st_size,
                                     nanoseconds(status->st_mtim), nanoseconds(status->st_ctim)};
    return 0;
}

int file_stat(const char *path, struct file_status *out)
{
    struct stat status;
    return take_status(stat(path, &status), &status, out);
}

int file_stat_open(int fd, struct file_status *out)
{
    struct stat status;
    return take_status(fstat(fd, &status), &status, out);
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool file_is_regular(const char *path)
{
    struct file_status status;
    return file_stat(path, &status) == 0 && status.type == TYPE_REGULAR;
}

bool file_is_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

/* How long to go on trying while descriptors are short and no thread gets one. */
struct patience {
    int pauses;
    uint64_t opened;
};

/* Called after each try at opening something. If descriptors ran short, pauses and says to try again. */
static bool waits_for_descriptor(bool has_failed, struct patience *p)
{
    enum { MOST_PAUSES = 500, PAUSE_MICROSECONDS = 2000 };
    static _Atomic uint64_t opened = 1;
    if (!has_failed || (errno != EMFILE && errno != ENFILE)) {
        opened += !has_failed;
        return false;
    }
    const uint64_t now = opened;
    *p = (struct patience){p->opened == now ? p->pauses + 1 : 0, now};
    if (p->pauses == MOST_PAUSES)
        out_of("file descriptors (see ulimit -n)");
    usleep(PAUSE_MICROSECONDS);
    return true;
}

int file_open(const char *path)
{
    int fd;
    struct patience patience = {0};
    do
        fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    while (waits_for_descriptor(fd < 0, &patience));
    return fd;
}

int directory_list(const char *path, directory_visitor *visit, void *context)
{
    DIR *directory;
    struct patience patience = {0};
    do
        directory = opendir(path);
    while (waits_for_descriptor(!directory, &patience));
    if (!directory)
        return errno;
    for (const struct dirent *entry; errno = 0, (entry = readdir(directory));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            visit(context, entry->d_name, type_of((mode_t)DTTOIF(entry->d_type)));
    const int failure = errno;
    closedir(directory);
    return failure;
}
