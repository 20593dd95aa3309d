#include "query/host_text.h"

#include "base/human.h"
#include "text/quoting.h"

struct host_status hosts_jobs(const struct model *m)
{
    struct host_status sum = {0};
    VEC_EACH (i, &m->hosts) {
        const struct host_status *const status = &m->hosts.at[i]->status;
        sum.has_sought_jobs = sum.has_sought_jobs || status->has_sought_jobs;
        sum.jobs += status->jobs;
        sum.jobs_without_logs += status->jobs_without_logs;
    }
    return sum;
}

struct error jobs_remark(const struct model *m, bool has_paths)
{
    const struct host_status sum = hosts_jobs(m);
    const uint32_t with_logs = sum.jobs - MIN(sum.jobs_without_logs, sum.jobs);
    const struct name *const host = m->hosts.len ? m->hosts.at[0]->name : NULL;
    const char *const place = m->hosts.len > 1 ? "the hosts that answer" : host ? host->text : "this machine";
    struct error remark;
    if (has_paths && with_logs)
        error_set(&remark, "you have %s running on %s; tftop --running shows %s",
                  human_plural(with_logs, "training job").text, place, with_logs == 1 ? "it" : "them");
    else if (sum.jobs_without_logs)
        error_set(&remark, "found no logs for %s of yours on %s",
                  human_plural(sum.jobs_without_logs, "running job").text, place);
    else
        error_set(&remark, "found no training job of yours running on %s", place);
    return remark;
}

enum host_event host_news_next(struct host_news *news, const struct host *host, struct error *text)
{
    const struct link_status *const link = &host->link;
    const struct name *const told = map_get(&news->causes, map_key(host));
    if (link->notice && !map_get(&news->notices, map_key(link->notice))) {
        map_put_const(&news->notices, map_key(link->notice), link->notice);
        error_set(text, "%s", link->notice->text);
        return HOST_WAS_ALTERED;
    }
    if (link->cause == told || (link->is_lost && !link->cause))
        return HOST_IS_UNCHANGED;
    map_put_const(&news->causes, map_key(host), link->cause);
    error_set(text, "%s%s%s", host->name->text, link->cause ? ": " : " is back", link->cause ? link->cause->text : "");
    return link->cause ? HOST_IS_LOST : HOST_IS_BACK;
}

static void put_path(struct buffer *out, struct bytes path)
{
    /* The shell there expands a ~ that is not quoted. */
    const size_t home_len = bytes_starts(path, "~/") ? strlen("~/") : bytes_is(path, "~");
    buffer_puts(out, bytes_starts(path, "-") ? " ./" : " ");
    buffer_add(out, bytes_at(path.data, home_len));
    if (path.len > home_len || !path.len)
        quote_for_shell(out, path.len ? bytes_from(path, home_len) : bytes_of("."));
}

void host_put_command(struct buffer *out, const struct host *host, const name_list *options, const name_list *paths)
{
    struct buffer there = {0};
    quote_for_shell(&there, host->link.program ? name_bytes(host->link.program) : bytes_of("tftop"));
    VEC_EACH (i, options) {
        buffer_putc(&there, ' ');
        quote_for_shell(&there, name_bytes(options->at[i]));
    }
    VEC_EACH (i, paths)
        put_path(&there, host_own_path(host, name_bytes(paths->at[i])));
    buffer_puts(out, "ssh -t ");
    quote_for_shell(out, name_bytes(host_for_ssh(host->name)));
    buffer_putc(out, ' ');
    /* Single quotes within single quotes are hard to read. */
    if (strchr(there.at, '\'') && !strpbrk(there.at, "$`\"\\!"))
        buffer_printf(out, "\"%s\"", there.at);
    else
        quote_for_shell(out, buffer_bytes(&there));
    buffer_free(&there);
}
