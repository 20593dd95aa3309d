#include "io/save_dir.h"

#include "base/text.h"
#include "io/source.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Two names, a step and a sample number fit in the 255 bytes that file systems allow. */
enum { LONGEST_NAME = 96 };

bool save_dir_refuse(const char *path, struct error *err)
{
    return FAIL(err, "%s is inside a PATH, where tftop never writes", path);
}

static bool failed(const char *path, struct error *err)
{
    return FAIL(err, "%s: %s", path, error_describe(errno));
}

/* Opens a directory within `parent` as `dir`, making it if it is missing. */
static bool enter(struct save_dir *dir, int parent, const char *name, int flags, struct error *err)
{
    struct stat status;
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0 && errno == ENOENT) {
        if (protected_dirs_contain(dir->protected, parent))
            return save_dir_refuse(dir->path, err);
        if (mkdirat(parent, name, 0777) != 0 && errno != EEXIST)
            return failed(dir->path, err);
    }
    dir->fd = openat(parent, name, O_PATH | O_DIRECTORY | O_CLOEXEC | flags);
    if (dir->fd < 0 && errno == ENOTDIR && flags & O_NOFOLLOW)
        return FAIL(err, "%s: a link or a file is in the way", dir->path);
    return dir->fd >= 0 || failed(dir->path, err);
}

bool save_dir_open(struct save_dir *dir, const char *path, const struct protected_dirs *protected, struct error *err)
{
    *dir = (struct save_dir){protected, -1, xstrdup(path)};
    if (!*path)
        return FAIL(err, "the directory to save in has an empty name");
    bool open = enter(dir, AT_FDCWD, *path == '/' ? "/" : ".", 0, err);
    for (struct bytes rest = bytes_of(path); open && rest.len;) {
        const struct bytes part = bytes_cut(&rest, '/');
        char *const name = part.len ? xformat("%.*s", (int)part.len, part.data) : xstrdup(".");
        const int parent = dir->fd;
        dir->fd = -1;
        open = enter(dir, parent, name, 0, err);
        close(parent);
        free(name);
    }
    return open && (!protected_dirs_contain(protected, dir->fd) || save_dir_refuse(path, err));
}

static char *path_within(const struct save_dir *dir, const char *name)
{
    return xformat("%s%s%s", dir->path, bytes_ends(bytes_of(dir->path), "/") ? "" : "/", name);
}

bool save_dir_open_within(struct save_dir *dir, const struct save_dir *parent, struct bytes name, struct error *err)
{
    struct buffer safe = {0};
    save_dir_add_name(&safe, name);
    *dir = (struct save_dir){parent->protected, -1, path_within(parent, safe.at)};
    const bool open = enter(dir, parent->fd, safe.at, O_NOFOLLOW, err);
    buffer_free(&safe);
    return open && (!protected_dirs_contain(dir->protected, dir->fd) || save_dir_refuse(dir->path, err));
}

void save_dir_close(struct save_dir *dir)
{
    if (dir->path && dir->fd >= 0)
        close(dir->fd);
    free(dir->path);
    *dir = (struct save_dir){0};
}

/* A name must not be hidden (a leading dot), look like an option, or mean anything to a shell. */
static bool suits_a_name(uint32_t character, bool first)
{
    if (character >= 0x80)
        return character != REPLACEMENT_CHARACTER && text_is_visible(character);
    return isalnum((int)character) || (!first && character && strchr(".-+=,", (int)character));
}

void save_dir_add_name(struct buffer *out, struct bytes text)
{
    const size_t start = out->len;
    buffer_repeat(out, "_", text.len == 0);
    while (text.len && out->len - start < LONGEST_NAME) {
        const uint32_t character = text_next(&text);
        text_put(out, suits_a_name(character, out->len == start) ? character : '_');
    }
}

void save_dir_add_place(struct buffer *out, int64_t step, size_t sample)
{
    buffer_printf(out, "step%08" PRId64 "-%zu", step, sample);
}

static bool holds(const struct save_dir *dir, const char *name, struct bytes content)
{
    struct stat status;
    if (fstatat(dir->fd, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode) ||
        (uint64_t)status.st_size != content.len)
        return false;
    char *const path = path_within(dir, name);
    struct source source;
    const bool same = source_open(&source, path) && bytes_equal(source_read(&source, 0, content.len), content);
    source_close(&source);
    free(path);
    return same;
}

bool write_and_close(int fd, struct bytes content)
{
    FILE *const file = fdopen(fd, "w");
    if (!file)
        out_of_memory();
    const bool written = fwrite(content.data, 1, content.len, file) == content.len;
    return fclose(file) == 0 && written;
}

enum attempt { SAVED, TAKEN, FAILED };

static enum attempt save_as(const struct save_dir *dir, const char *name, struct bytes content, struct saved *out,
                            struct error *err)
{
    const int fd = openat(dir->fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    out->was_there = fd < 0 && errno == EEXIST;
    if (out->was_there)
        return holds(dir, name, content) ? SAVED : TAKEN;
    if (fd >= 0 && write_and_close(fd, content))
        return SAVED;
    failed(out->path, err);
    if (fd >= 0)
        unlinkat(dir->fd, name, 0);
    return FAILED;
}

bool save_dir_write(const struct save_dir *dir, const char *stem, uint64_t copy, const char *extension,
                    struct bytes content, struct saved *out, struct error *err)
{
    enum attempt attempt = TAKEN;
    for (; attempt == TAKEN; copy++) {
        char *const name =
            copy > 1 ? xformat("%s.%" PRIu64 ".%s", stem, copy, extension) : xformat("%s.%s", stem, extension);
        *out = (struct saved){path_within(dir, name)};
        attempt = save_as(dir, name, content, out, err);
        free(name);
        if (attempt != SAVED) {
            free(out->path);
            out->path = NULL;
        }
    }
    return attempt == SAVED;
}

bool save_dir_replace(const struct save_dir *dir, const char *name,
                      bool (*write)(FILE *file, const void *context, struct error *err), const void *context,
                      struct error *err)
{
    char *const path = path_within(dir, name);
    char *const draft = xformat(".tftop-%ld.part", (long)getpid());
    const int fd = openat(dir->fd, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    FILE *const file = fd < 0 ? NULL : fdopen(fd, "w");
    bool saved = file ? write(file, context, err) && (!ferror(file) || failed(path, err)) : failed(path, err);
    if (file && fclose(file) != 0 && saved)
        saved = failed(path, err);
    saved = saved && (renameat(dir->fd, draft, dir->fd, name) == 0 || failed(path, err));
    if (!saved && fd >= 0)
        unlinkat(dir->fd, draft, 0);
    free(draft);
    free(path);
    return saved;
}
