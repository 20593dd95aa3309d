#include "io/procfs.h"

#include "base/limits.h"
#include "base/number.h"
#include "os/process.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

struct proc_path {
    char text[64];
};

static struct proc_path path_of(int32_t pid, const char *leaf)
{
    struct proc_path path;
    snprintf(path.text, sizeof path.text, "/proc/%d/%s", (int)pid, leaf);
    return path;
}

struct proc_leaf {
    char text[24];
};

static struct proc_leaf numbered(const char *folder, int fd)
{
    struct proc_leaf leaf;
    snprintf(leaf.text, sizeof leaf.text, "%s/%d", folder, fd);
    return leaf;
}

static void take_number(void *context, const char *name, enum file_type type)
{
    pid_list *const list = context;
    int64_t number;
    (void)type;
    if (number_parse_whole(bytes_of(name), 0, INT32_MAX, &number))
        VEC_PUSH(list, (int32_t)number);
}

bool proc_list(pid_list *out)
{
    out->len = 0;
    return directory_list("/proc", take_number, out) == 0 && out->len;
}

bool proc_read(int32_t pid, const char *leaf, size_t limit, struct buffer *out)
{
    char piece[4096];
    const int fd = file_open(path_of(pid, leaf).text);
    buffer_truncate(out, 0);
    if (fd < 0)
        return false;
    for (ssize_t len; out->len < limit && (len = read(fd, piece, MIN(sizeof piece, limit - out->len))) > 0;)
        buffer_add(out, bytes_at(piece, (size_t)len));
    close(fd);
    return out->len > 0;
}

char *proc_link(int32_t pid, const char *leaf)
{
    char target[4096];
    const ssize_t len = readlink(path_of(pid, leaf).text, target, sizeof target);
    return len > 0 && (size_t)len < sizeof target ? xformat("%.*s", (int)len, target) : NULL;
}

bool proc_is_own_users(int32_t pid)
{
    struct stat status;
    return stat(path_of(pid, "").text, &status) == 0 && status.st_uid == geteuid();
}

/* The kernel gives its first namespaces fixed numbers. */
static bool is_in_namespace(const char *leaf, const char *name)
{
    char *const own = proc_link(getpid(), leaf);
    const bool is_same = own && strcmp(own, name) == 0;
    free(own);
    return is_same;
}

bool proc_shows_whole_host(void)
{
    return is_in_namespace("ns/pid", "pid:[4026531836]") || !is_in_namespace("ns/uts", "uts:[4026531838]");
}

bool proc_parse_stat(struct bytes text, struct proc_stat *out)
{
    /* Numbered as in proc(5). */
    enum { STATE = 3, PARENT, FLAGS = 9, USER = 14, SYSTEM, THREADS = 20, START = 22, RESIDENT = 24 };
    enum { FORK_FLAG = 0x40, KERNEL_FLAG = 0x200000 };
    int64_t fields[RESIDENT + 1] = {0};
    bytes_cut(&text, '(');
    struct bytes rest = bytes_after_last(text, ')'); /* the name may hold any character */
    if (rest.len == text.len || !bytes_starts(rest, " ") || rest.len < 2)
        return false;
    *out = (struct proc_stat){.state = (char)rest.data[1]};
    memcpy(out->name, text.data, MIN(text.len - rest.len - 1, sizeof out->name - 1));
    rest = bytes_from(rest, 1);
    for (size_t i = STATE; i <= RESIDENT; i++) {
        if (!rest.len)
            return false;
        if (!number_parse_whole(bytes_cut(&rest, ' '), 0, INT64_MAX, &fields[i]))
            fields[i] = 0;
    }
    const double ticks = (double)sysconf(_SC_CLK_TCK);
    out->parent = (int32_t)MIN(fields[PARENT], INT32_MAX);
    out->is_kernel_thread = fields[FLAGS] & KERNEL_FLAG;
    out->is_fork = fields[FLAGS] & FORK_FLAG;
    out->threads = (uint32_t)MIN(fields[THREADS], INT32_MAX);
    out->cpu_seconds = ((double)fields[USER] + (double)fields[SYSTEM]) / ticks;
    out->start = (double)fields[START] / ticks;
    out->resident = (double)fields[RESIDENT] * (double)sysconf(_SC_PAGESIZE);
    return true;
}

double proc_started_at(int32_t pid)
{
    struct buffer text = {0};
    struct proc_stat stat;
    const bool is_seen = proc_read(pid, "stat", PROC_STAT_BYTES, &text) && proc_parse_stat(buffer_bytes(&text), &stat);
    buffer_free(&text);
    return is_seen ? process_epoch() + stat.start : (double)NAN;
}

struct bytes proc_field(struct bytes text, char separator, const char *label)
{
    while (text.len) {
        const struct bytes item = bytes_cut(&text, separator);
        if (bytes_starts(item, label))
            return bytes_trim(bytes_from(item, strlen(label)));
    }
    return bytes_of("");
}

static double seconds_of(struct statx_timestamp t)
{
    return (double)t.tv_sec + t.tv_nsec / 1e9;
}

/* From the kernel's cache, so that another user's dead mount holds nothing up. */
static bool stat_open(int32_t pid, int fd, struct statx *out)
{
    return statx(AT_FDCWD, path_of(pid, numbered("fd", fd).text).text, AT_STATX_DONT_SYNC,
                 STATX_TYPE | STATX_INO | STATX_MTIME | STATX_BTIME, out) == 0;
}

static unsigned long flags_of(int32_t pid, int fd)
{
    enum { FIRST_LINES_BYTES = 64, OCTAL = 8 };
    struct buffer info = {0};
    proc_read(pid, numbered("fdinfo", fd).text, FIRST_LINES_BYTES, &info);
    const unsigned long flags =
        strtoul((const char *)proc_field(buffer_bytes(&info), '\n', "flags:").data, NULL, OCTAL);
    buffer_free(&info);
    return flags;
}

/* False if it is of no interest. */
static bool classify(struct bytes target, struct open_file *file)
{
    file->kind = bytes_starts(target, "pipe:")                                           ? OPEN_PIPE
                 : bytes_starts(target, "/dev/pts/") || bytes_starts(target, "/dev/tty") ? OPEN_TERMINAL
                 : bytes_is(target, "/dev/nvidia-uvm")                                   ? OPEN_GPU
                                                                                         : OPEN_FILE;
    if (file->kind == OPEN_FILE)
        return bytes_starts(target, "/") && !bytes_ends(target, " (deleted)") &&
               (!bytes_starts(target, "/dev/") || bytes_starts(target, "/dev/shm/"));
    return file->kind == OPEN_GPU || file->fd <= STDERR_FILENO;
}

static void add_open_file(int32_t pid, int fd, open_files *out)
{
    struct open_file file = {.fd = fd};
    struct statx status;
    char *const target = proc_link(pid, numbered("fd", fd).text);
    const bool is_wanted = target && classify(bytes_of(target), &file);
    const bool is_file = is_wanted && file.kind == OPEN_FILE;
    const unsigned long flags = is_file ? flags_of(pid, fd) : O_RDWR;
    if (!is_wanted || (flags & O_ACCMODE) == O_RDONLY || !stat_open(pid, fd, &status) ||
        (is_file && !S_ISREG(status.stx_mode))) {
        free(target);
        return;
    }
    file.key = file_key(makedev(status.stx_dev_major, status.stx_dev_minor), status.stx_ino);
    file.modified = seconds_of(status.stx_mtime);
    file.created = (flags & O_APPEND) && (status.stx_mask & STATX_BTIME) ? seconds_of(status.stx_btime) : 0;
    if (is_file)
        file.path = target;
    else
        free(target);
    VEC_PUSH(out, file);
}

bool proc_open_files(int32_t pid, open_files *out)
{
    pid_list fds = {0};
    const bool is_seen = directory_list(path_of(pid, "fd").text, take_number, &fds) == 0;
    open_files_free(out);
    for (size_t i = 0; i < MIN(fds.len, LIMIT_OPEN_FILES); i++)
        add_open_file(pid, fds.at[i], out);
    VEC_FREE(&fds);
    return is_seen;
}

void open_files_free(open_files *files)
{
    VEC_EACH (i, files)
        free(files->at[i].path);
    VEC_FREE(files);
}

void proc_refresh_open_file(int32_t pid, struct open_file *file)
{
    struct statx status;
    if (stat_open(pid, file->fd, &status))
        file->modified = seconds_of(status.stx_mtime);
}
