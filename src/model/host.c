#include "model/host.h"

struct bytes host_own_path(const struct host *h, struct bytes path)
{
    const size_t len = h->name ? h->name->len : 0;
    const bool is_full = len && path.len > len && path.data[len] == ':' && bytes_starts(path, h->name->text);
    return is_full ? bytes_from(path, len + 1) : path;
}

const struct name *host_full_path(const struct host *h, const struct name *path)
{
    if (!h->name)
        return path;
    struct buffer text = {0};
    buffer_printf(&text, "%s:", h->name->text);
    buffer_add(&text, name_bytes(path));
    return name_of_buffer(&text);
}

struct bytes host_own_run(const struct host *h, struct bytes run)
{
    return h->link.names_runs ? host_own_path(h, run) : run;
}

const struct name *host_full_run(const struct host *h, const struct name *run)
{
    return h->link.names_runs ? host_full_path(h, run) : run;
}

struct bytes host_path_in_row(const struct host *h, struct bytes path)
{
    return h->link.names_runs ? path : host_own_path(h, path);
}

const struct name *host_for_ssh(const struct name *host)
{
    const char *const open = strchr(host->text, '[');
    if (!open || !bytes_ends(name_bytes(host), "]"))
        return host;
    return name_format("%.*s%.*s", (int)(open - host->text), host->text, (int)strlen(open) - 2, open + 1);
}
