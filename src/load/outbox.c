#include "load/outbox.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

/* Two names and a place fit in the 255 bytes that file systems allow. */
enum { LONGEST_NAME = 96 };

static bool refuse(const char *path, struct error *err)
{
    return FAIL(err, "%s is inside a PATH, where tftop never writes", path);
}

static bool failed(const char *path, struct error *err)
{
    return FAIL(err, "%s: %s", path, error_describe(errno));
}

/* Opens a directory within `parent` as the outbox's own, making it if it is missing. */
static bool enter(struct outbox *o, int parent, const char *name, int flags, struct error *err)
{
    struct stat status;
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0 && errno == ENOENT) {
        if (fence_encloses(o->fence, parent))
            return refuse(o->path, err);
        if (mkdirat(parent, name, 0777) != 0 && errno != EEXIST)
            return failed(o->path, err);
    }
    o->fd = openat(parent, name, O_PATH | O_DIRECTORY | O_CLOEXEC | flags);
    if (o->fd < 0 && errno == ENOTDIR && flags & O_NOFOLLOW)
        return FAIL(err, "%s: a link or a file is in the way", o->path);
    return o->fd >= 0 || failed(o->path, err);
}

bool outbox_open(struct outbox *o, const char *path, const struct fence *fence, struct error *err)
{
    *o = (struct outbox){fence, -1, xstrdup(path)};
    if (!*path)
        return FAIL(err, "the directory to save in has an empty name");
    bool open = enter(o, AT_FDCWD, *path == '/' ? "/" : ".", 0, err);
    for (struct bytes rest = bytes_of(path); open && rest.len;) {
        const struct bytes part = bytes_cut(&rest, '/');
        char *const name = part.len ? xformat("%.*s", (int)part.len, part.data) : xstrdup(".");
        const int parent = o->fd;
        o->fd = -1;
        open = enter(o, parent, name, 0, err);
        close(parent);
        free(name);
    }
    return open && (!fence_encloses(fence, o->fd) || refuse(path, err));
}

static char *path_within(const struct outbox *o, const char *name)
{
    return xformat("%s%s%s", o->path, bytes_ends(bytes_of(o->path), "/") ? "" : "/", name);
}

bool outbox_open_within(struct outbox *o, const struct outbox *parent, struct bytes name, struct error *err)
{
    struct buffer safe = {0};
    outbox_add_name(&safe, name);
    *o = (struct outbox){parent->fence, -1, path_within(parent, safe.at)};
    const bool open = enter(o, parent->fd, safe.at, O_NOFOLLOW, err);
    buffer_free(&safe);
    return open && (!fence_encloses(o->fence, o->fd) || refuse(o->path, err));
}

void outbox_close(struct outbox *o)
{
    if (o->path && o->fd >= 0)
        close(o->fd);
    free(o->path);
    *o = (struct outbox){0};
}

/* A name may not hide, look like an option, or mean anything to a shell. */
static bool suits_a_name(uint32_t character, bool first)
{
    if (character >= 0x80)
        return character != REPLACEMENT_CHARACTER && text_is_visible(character);
    return isalnum((int)character) || (!first && character && strchr(".-+=,", (int)character));
}

void outbox_add_name(struct buffer *out, struct bytes text)
{
    const size_t start = out->len;
    buffer_repeat(out, "_", text.len == 0);
    while (text.len && out->len - start < LONGEST_NAME) {
        const uint32_t character = text_next(&text);
        text_put(out, suits_a_name(character, out->len == start) ? character : '_');
    }
}

void outbox_add_place(struct buffer *out, int64_t step, size_t sample)
{
    buffer_printf(out, "step%08" PRId64 "-%zu", step, sample);
}

static bool holds(const struct outbox *o, const char *name, struct bytes content)
{
    struct stat status;
    if (fstatat(o->fd, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode) ||
        (uint64_t)status.st_size != content.len)
        return false;
    char *const path = path_within(o, name);
    struct source source;
    const bool same = source_open(&source, path) && bytes_equal(source_read(&source, 0, content.len), content);
    source_close(&source);
    free(path);
    return same;
}

/* Takes over the descriptor. */
static bool fill(int fd, struct bytes content)
{
    FILE *const file = fdopen(fd, "w");
    if (!file)
        out_of_memory();
    const bool written = fwrite(content.data, 1, content.len, file) == content.len;
    return fclose(file) == 0 && written;
}

enum attempt { SAVED, TAKEN, FAILED };

static enum attempt save_as(const struct outbox *o, const char *name, struct bytes content, struct saved *out,
                            struct error *err)
{
    const int fd = openat(o->fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    out->was_there = fd < 0 && errno == EEXIST;
    if (out->was_there)
        return holds(o, name, content) ? SAVED : TAKEN;
    if (fd >= 0 && fill(fd, content))
        return SAVED;
    failed(out->path, err);
    if (fd >= 0)
        unlinkat(o->fd, name, 0);
    return FAILED;
}

bool outbox_save(const struct outbox *o, const char *stem, uint64_t copy, const struct media_item *item,
                 struct saved *out, struct error *err)
{
    const char *const extension = media_extension(item->format);
    enum attempt attempt = TAKEN;
    for (; attempt == TAKEN; copy++) {
        char *const name =
            copy > 1 ? xformat("%s.%" PRIu64 ".%s", stem, copy, extension) : xformat("%s.%s", stem, extension);
        *out = (struct saved){path_within(o, name), copy};
        attempt = save_as(o, name, item->encoded, out, err);
        free(name);
        if (attempt != SAVED) {
            free(out->path);
            out->path = NULL;
        }
    }
    return attempt == SAVED;
}
