#include "io/state_file.h"

#include "base/path.h"
#include "io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum state_result state_file_read(const char *path, size_t limit, struct buffer *out, struct error *err)
{
    struct file_status status;
    struct source source;
    const int code = file_stat(path, &status);
    if (code == ENOENT || code == ENOTDIR)
        return STATE_ABSENT;
    if (source_open(&source, path) && source.size <= limit)
        buffer_add(out, source_read(&source, 0, (size_t)source.size));
    *err = source.error;
    if (!err->text[0] && source.size > limit)
        error_set(err, "larger than %zu MiB", limit >> 20);
    source_close(&source);
    return err->text[0] ? STATE_UNREADABLE : STATE_READ;
}

bool state_file_replace(const struct save_dir *dir, const char *name, struct bytes content, struct error *err)
{
    char *const path = path_join(bytes_of(dir->path), name);
    char *const draft = xformat("%s.XXXXXX", path);
    const int fd = mkostemp(draft, O_CLOEXEC);
    const bool replaced = fd >= 0 && write_and_close(fd, content) && rename(draft, path) == 0;
    if (!replaced)
        error_set(err, "%s: %s", dir->path, error_describe(errno));
    if (!replaced && fd >= 0)
        unlink(draft);
    free(draft);
    free(path);
    return replaced;
}

struct ranked_file {
    char *path;
    int rank;
    int64_t modified_ns;
};

struct ranking {
    const struct save_dir *dir;
    int (*rank)(const char *name);
    VEC(struct ranked_file) files;
};

static void rank_file(void *context, const char *name, enum file_type type)
{
    struct ranking *const r = context;
    const int rank = type == TYPE_DIRECTORY ? -1 : r->rank(name);
    if (rank >= 0)
        VEC_PUSH(&r->files, (struct ranked_file){path_join(bytes_of(r->dir->path), name), rank});
}

static int compare_files(const void *a, const void *b)
{
    const struct ranked_file *const x = a;
    const struct ranked_file *const y = b;
    return x->rank != y->rank ? ORDER(x->rank, y->rank) : ORDER(x->modified_ns, y->modified_ns);
}

void state_files_prune(const struct save_dir *dir, int (*rank)(const char *name), size_t most)
{
    struct ranking r = {dir, rank};
    struct file_status status;
    directory_list(dir->path, rank_file, &r);
    for (size_t i = 0; r.files.len > most && i < r.files.len; i++)
        if (file_stat(r.files.at[i].path, &status) == 0)
            r.files.at[i].modified_ns = status.stamp.modified_ns;
    VEC_SORT(&r.files, compare_files);
    VEC_EACH (i, &r.files) {
        if (i + most < r.files.len)
            unlink(r.files.at[i].path);
        free(r.files.at[i].path);
    }
    VEC_FREE(&r.files);
}

char *real_path(const char *path)
{
    char *existing = xstrdup(path);
    size_t len = strlen(existing);
    char *real;
    while (!(real = realpath(len ? existing : ".", NULL)) && len) {
        len = path_folder(bytes_at(existing, len - 1)).len;
        existing[len] = '\0';
    }
    struct buffer out = {0};
    buffer_puts(&out, real ? real : ".");
    for (struct bytes rest = bytes_of(path + len); rest.len;) {
        const struct bytes part = bytes_cut(&rest, '/');
        if (part.len && !bytes_is(part, "."))
            buffer_printf(&out, "%s%.*s", out.at[out.len - 1] == '/' ? "" : "/", (int)part.len, part.data);
    }
    free(real);
    free(existing);
    return out.at;
}
