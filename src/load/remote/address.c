#include "load/remote/address.h"

#include "io/file.h"
#include "model/host.h"

const char *address_wrapper(void)
{
    const char *const wrapper = getenv("TFTOP_SSH");
    return wrapper && *wrapper ? wrapper : NULL;
}

/* 0 if the PATH does not start with HOST:. */
static size_t host_len(const char *path)
{
    const char *const user_end = path + strcspn(path, "@:/");
    const char *const start = *user_end == '@' ? user_end + 1 : path;
    const char *const end = start + (*start == '[' ? strcspn(start, "]/") : 0);
    const char *const colon = end + strcspn(end, ":/");
    /* A URL is no host, and is refused as the file that it is not. */
    return *colon == ':' && strncmp(colon, "://", strlen("://")) != 0 ? (size_t)(colon - path) : 0;
}

static bool starts_with_local_file(const char *path)
{
    char *const first = xformat("%.*s", (int)strcspn(path, "/"), path);
    const bool exists = file_exists(first) || file_is_link(first);
    free(first);
    return exists;
}

bool address_find_host(const char *path, const struct name **host, struct error *err)
{
    /* ssh may put the name in the shell command of a ProxyCommand. */
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-+@%:,=";
    const size_t len = host_len(path);
    *host = len && !starts_with_local_file(path) ? name_intern(bytes_at(path, len)) : NULL;
    if (!*host)
        return true;
    const struct name *const given = host_for_ssh(*host);
    if (given->text[0] == '-' || !given->len || (!address_wrapper() && given->text[strspn(given->text, plain)]))
        return FAIL(err, "%s: there is no such file, and '%s' cannot be the name of a host", path, (*host)->text);
    return true;
}

const char *address_far_path(const char *path, const struct name *host)
{
    return path[host->len + 1] ? path + host->len + 1 : ".";
}
