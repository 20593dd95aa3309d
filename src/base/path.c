#include "base/path.h"

#include "base/alloc.h"

struct bytes path_folder(struct bytes path)
{
    return bytes_at(path.data, path.len - path_leaf(path).len);
}

struct bytes path_leaf(struct bytes path)
{
    return bytes_after_last(path, '/');
}

struct bytes path_extension(struct bytes path)
{
    return bytes_has(path_leaf(path), ".") ? bytes_after_last(path, '.') : bytes_of("");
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

struct bytes path_without_dot(struct bytes path)
{
    while (bytes_starts(path, "./"))
        path = bytes_from(path, strlen("./"));
    return path;
}

bool path_is_within(struct bytes path, struct bytes folder)
{
    return path.len >= folder.len && bytes_equal(bytes_at(path.data, folder.len), folder) &&
           (path.len == folder.len || path.data[folder.len] == '/');
}
