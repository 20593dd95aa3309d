#include "support/files.h"

#include "base/clock.h"
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

static void must(bool succeeded, const char *subject)
{
    if (!succeeded) {
        perror(subject);
        abort();
    }
}

char *scratch_enter(void)
{
    const char *const parent = getenv("TMPDIR");
    char *const directory = xformat("%s/tftop-test-XXXXXX", parent && parent[0] == '/' ? parent : "/tmp");
    must(mkdtemp(directory) && chdir(directory) == 0, directory);
    return directory;
}

void scratch_leave(char *directory)
{
    must(chdir("/") == 0, "/");
    remove_tree(directory);
    free(directory);
}

static void make_parents(const char *path)
{
    char *const parent = xstrdup(path);
    char *const slash = strrchr(parent, '/');
    if (slash && slash != parent) {
        *slash = '\0';
        make_directory(parent);
    }
    free(parent);
}

void make_directory(const char *path)
{
    make_parents(path);
    must(mkdir(path, 0777) == 0 || errno == EEXIST, path);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

void remove_tree(const char *path)
{
    enum { OPEN_DIRECTORIES = 16 };
    must(nftw(path, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT, path);
}

static void write_at(const char *path, int flags, uint64_t offset, struct bytes content)
{
    make_parents(path);
    const int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
    must(fd >= 0 && lseek(fd, (off_t)offset, SEEK_SET) >= 0, path);
    must(content.len == 0 || write(fd, content.data, content.len) == (ssize_t)content.len, path);
    close(fd);
}

void file_write(const char *path, struct bytes content)
{
    write_at(path, O_TRUNC, 0, content);
}

void file_append(const char *path, struct bytes content)
{
    write_at(path, O_APPEND, 0, content);
}

void file_overwrite(const char *path, uint64_t offset, struct bytes content)
{
    write_at(path, 0, offset, content);
}

void file_replace(const char *path, struct bytes content)
{
    const char *const slash = strrchr(path, '/');
    const int directory_len = slash ? (int)(slash + 1 - path) : 0;
    char *const copy = xformat("%.*s.%s.Xa91bQ", directory_len, path, path + directory_len);
    file_write(copy, content);
    must(rename(copy, path) == 0, path);
    free(copy);
}

void file_make_old(const char *path, double seconds)
{
    const double then = clock_wall() - seconds;
    const struct timespec time = {(time_t)then, (long)((then - (double)(time_t)then) * 1e9)};
    if (utimensat(AT_FDCWD, path, (struct timespec[]){time, time}, 0) != 0)
        abort();
}

void file_read(const char *path, struct buffer *out)
{
    struct stat status;
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    must(fd >= 0 && fstat(fd, &status) == 0, path);
    must(read(fd, buffer_extend(out, (size_t)status.st_size), (size_t)status.st_size) == status.st_size, path);
    close(fd);
}

void compress_append(struct buffer *out, struct bytes content, enum compression kind, bool closed)
{
    enum { GZIP_WRAPPER = 16, MEMORY_LEVEL = 8, FLUSH_ROOM = 64 };
    z_stream z = {.next_in = content.data, .avail_in = (uInt)content.len};
    const int window = MAX_WBITS + (kind == COMPRESS_GZIP ? GZIP_WRAPPER : 0);
    must(deflateInit2(&z, Z_DEFAULT_COMPRESSION, Z_DEFLATED, window, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK, "zlib");
    z.avail_out = (uInt)deflateBound(&z, content.len) + FLUSH_ROOM;
    z.next_out = (Bytef *)buffer_extend(out, z.avail_out);
    must(deflate(&z, closed ? Z_FINISH : Z_SYNC_FLUSH) == (closed ? Z_STREAM_END : Z_OK), "zlib");
    buffer_truncate(out, out->len - z.avail_out);
    deflateEnd(&z);
}

int output_silence(void)
{
    fflush(stdout);
    const int saved = dup(STDOUT_FILENO);
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    must(saved >= 0 && nowhere >= 0 && dup2(nowhere, STDOUT_FILENO) >= 0, "/dev/null");
    close(nowhere);
    return saved;
}

void output_restore(int saved)
{
    fflush(stdout);
    must(dup2(saved, STDOUT_FILENO) >= 0, "standard output");
    close(saved);
}
