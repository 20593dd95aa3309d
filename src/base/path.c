#include "base/path.h"

#include "base/alloc.h"

struct bytes path_folder(struct bytes path)
{
    const uint8_t *const slash = path.len ? memrchr(path.data, '/', path.len) : NULL;
    return bytes_at(path.data, slash ? (size_t)(slash - path.data) + 1 : 0);
}

struct bytes path_leaf(struct bytes path)
{
    return bytes_from(path, path_folder(path).len);
}

const char *path_base(const char *path)
{
    return path + path_folder(bytes_of(path)).len;
}

struct bytes path_parent(struct bytes path)
{
    const struct bytes folder = path_folder(path);
    return folder.len ? bytes_at(folder.data, folder.len - 1) : bytes_of(".");
}

char *path_directory(const char *path)
{
    const struct bytes parent = path_parent(bytes_of(path));
    return parent.len ? xformat("%.*s", (int)parent.len, parent.data) : xstrdup("/");
}

char *path_join(struct bytes directory, const char *name)
{
    if (bytes_is(directory, "."))
        return xstrdup(name);
    return xformat("%.*s%s%s", (int)directory.len, directory.data, bytes_ends(directory, "/") ? "" : "/", name);
}

struct bytes path_trim(struct bytes path)
{
    while (bytes_ends(path, "/"))
        path.len--;
    return path;
}

bool path_is_within(struct bytes path, struct bytes folder)
{
    return path.len >= folder.len && bytes_equal(bytes_at(path.data, folder.len), folder) &&
           (path.len == folder.len || path.data[folder.len] == '/');
}
