#include "report/elsewhere.h"

#include <math.h>

void report_tell_of_hosts(struct report *r)
{
    struct error text;
    VEC_EACH (i, &r->model.hosts)
        while (host_news_next(&r->host_news, r->model.hosts.at[i], &text))
            complain("%s", text.text);
}

bool report_has_lost_host(const struct report *r)
{
    VEC_EACH (i, &r->model.hosts)
        if (r->model.hosts.at[i]->link.is_lost)
            return true;
    return false;
}

void report_point_to_host(const struct report *r, const struct host *host, bool with_options)
{
    name_list options = {0};
    name_list paths = {0};
    struct buffer command = {0};
    for (size_t i = 0; with_options && i < r->request->options.len; i++)
        VEC_PUSH(&options, name_of(r->request->options.at[i]));
    for (size_t i = 0; !load_is_of_jobs(&r->load) && i < r->load.path_count; i++)
        if (load_host(&r->load, i) == host->name)
            VEC_PUSH(&paths, name_of(r->load.paths[i]));
    host_put_command(&command, host, &options, &paths);
    complain("%s on their own host: %s",
             r->request->pid ? "processes are waited for" : "models, checkpoints and records are read", command.at);
    buffer_free(&command);
    VEC_FREE(&options);
    VEC_FREE(&paths);
}

static bool knows_each_program(const struct model *m)
{
    VEC_EACH (i, &m->hosts)
        if (m->hosts.at[i]->name && !m->hosts.at[i]->link.program && !m->hosts.at[i]->link.cause)
            return false;
    return true;
}

enum exit_status report_elsewhere(struct report *r)
{
    if (r->request->mode == MODE_DIFF && r->load.hosts[0] != r->load.hosts[1]) {
        complain("--diff compares two PATHs on one machine; copy one of them to the other's");
        return EXIT_TROUBLE;
    }
    /* Only a connection shows where tftop is there. */
    r->loader = loader_create(model_sink(&r->model), &r->load);
    while (!knows_each_program(&r->model))
        loader_wait(r->loader, INFINITY);
    report_tell_of_hosts(r);
    VEC_EACH (i, &r->model.hosts)
        if (r->model.hosts.at[i]->name)
            report_point_to_host(r, r->model.hosts.at[i], true);
    return EXIT_TROUBLE;
}
