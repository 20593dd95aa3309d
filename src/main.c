/* tftop: top for training runs.
 *
 *   os/      what is particular to Linux: wake-ups, change events, signals, the CPUs
 *   base/    containers, errors, text, numbers, paths, the worker pool
 *   io/      byte sources, checksums, listings, saving: every stat, open and read
 *   data/    types, shapes, tensors, attributes and the other values that files hold
 *   text/    Markdown, diffs, regexes, quoting, suggestions, short names
 *   format/  a folder for each file format, behind the seams for logs, graphs and weights
 *   model/   runs, series and blocks of points, and which logs are one job (jobs/); no I/O
 *   analysis/ what values mean: spikes, divergence, silence
 *   graph/   a model's nodes and edges, and their shapes, layers, values and differences
 *   load/    finds (scan/), follows (follow/) and reads on demand (fetch/), watches processes (monitor/), and
 *            talks to other hosts (remote/)
 *   query/   the arithmetic of charts, tables of runs, tensors and histograms
 *   draw/    charts and text painted on a grid of cells, and drawings (vector/) for pixels and SVG
 *   settings/ the table of settings, the configuration and saved views
 *   report/  the modes that print and exit
 *   ui/      the interactive screen, with a folder for each view; term/ alone speaks to curses
 *   cli/     the options, and the built-in manual
 *   demo/    replays the built-in logs
 *
 * docs/architecture.md has the data flow and the threads. */
#include "base/limits.h"
#include "base/text.h"
#include "cli/documents.h"
#include "cli/options.h"
#include "data/secrets.h"
#include "demo/demo.h"
#include "io/pager.h"
#include "load/remote/address.h"
#include "load/remote/server.h"
#include "os/machine.h"
#include "report/report.h"
#include "settings/start_settings.h"
#include "ui/app.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

static enum exit_status print_about(enum about about)
{
    if (about == ABOUT_OPTIONS)
        options_print_help(stdout);
    else if (about == ABOUT_VERSION)
        puts(PACKAGE_STRING);
    else
        pager_show(about == ABOUT_MANUAL ? manual_text() : licences_text());
    if ((fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE)
        return EXIT_DONE;
    complain("cannot write to standard output");
    return EXIT_TROUBLE;
}

static enum exit_status give_up(const struct error *err)
{
    complain("%s", err->text);
    return EXIT_TROUBLE;
}

/* Replaces a PATH of "-". --decode reads a pipe by itself. */
static bool spool_input(struct options *o, bool interactive, const struct spool **out, struct error *err)
{
    static struct spool spool;
    for (size_t i = 0; i < o->paths.len && o->request.mode != MODE_DECODE; i++) {
        if (strcmp(o->paths.at[i], "-") != 0)
            continue;
        if (*out)
            return FAIL(err, "- can be given only once");
        if (!spool_start(&spool, interactive || o->request.follow, err) || (interactive && !spool_take_keyboard(err)))
            return false;
        o->paths.at[i] = spool.path;
        *out = &spool;
    }
    return true;
}

/* Leaves `load->hosts` NULL if all PATHs are on this machine. */
static bool find_hosts(struct load_options *load, struct error *err)
{
    /* Static and never freed, as the options are. */
    static name_list hosts;
    static struct map distinct;
    for (size_t i = 0; i < load->path_count; i++) {
        const struct name *host;
        if (!address_find_host(load->paths[i], &host, err))
            return false;
        if (load_is_of_jobs(load) && (!host || load->paths[i][host->len + 1]))
            return FAIL(err, "--running takes no PATH; name another machine as HOST: alone");
        VEC_PUSH(&hosts, host);
        map_put_const(&distinct, map_key(host), host);
    }
    load->hosts = distinct.len ? hosts.at : NULL;
    return distinct.len <= LIMIT_HOSTS || FAIL(err, "the PATHs are on more hosts than the limit of %d", LIMIT_HOSTS);
}

static enum job_seeking job_seeking(const struct options *o)
{
    if (o->running)
        return SEEK_JOBS;
    return o->paths.len == 1 && strcmp(o->paths.at[0], ".") == 0 && !o->request.follow ? SEEK_JOBS_IF_EMPTY
                                                                                       : SEEK_NO_JOBS;
}

static enum exit_status show(struct options *o)
{
    const bool to_terminal = isatty(STDOUT_FILENO);
    const bool interactive = o->request.mode == MODE_NONE && to_terminal;
    struct error err;
    secrets_show(o->show_secrets);
    const char *const default_path = o->demo ? demo_start(interactive || o->request.follow, &err) : ".";
    if (!default_path)
        return give_up(&err);
    if (!o->paths.len && !o->running)
        VEC_PUSH(&o->paths, default_path);
    const struct spool *spool = NULL;
    if (!spool_input(o, interactive, &spool, &err))
        return give_up(&err);
    struct load_options load = {
        .paths = o->paths.at, .path_count = o->paths.len, .has_screen = interactive, .spool = spool};
    load.monitor = (struct monitor_options){o->demo       ? MONITOR_NOTHING
                                            : interactive ? MONITOR_USAGE
                                                          : report_monitoring(&o->request),
                                            job_seeking(o), o->request.pid};
    if (!find_hosts(&load, &err))
        return give_up(&err);
    /* Rows in a pipe keep their UTF-8 whatever the locale: a script wants the names as they are. */
    text_set_ascii(!text_locale_is_utf8() && !o->request.as_figure && (to_terminal || o->request.mode == MODE_PLOT));
    if (!interactive) {
        start_settings_apply(&o->request.view.start, &load);
        return report_run(&o->request, &load);
    }
    const struct session_options session = {&o->given, o->view_name, o->fresh, o->demo};
    const enum app_result result = app_run(&load, &session, &err);
    if (result != APP_DONE)
        complain("%s", err.text);
    return result == APP_NO_TERMINAL ? EXIT_TROUBLE : EXIT_DONE;
}

static enum exit_status run(int argc, char **argv)
{
    static struct options options;
    struct error err;
    if (!options_parse(argc, argv, &options, &err)) {
        complain("%s (see tftop --help)", err.text);
        return EXIT_TROUBLE;
    }
    if (options.serve)
        return server_run(argv[0], &err) ? EXIT_DONE : give_up(&err);
    return options.about == ABOUT_NOTHING ? show(&options) : print_about(options.about);
}

int main(int argc, char **argv)
{
    signal(SIGPIPE, SIG_IGN);
    machine_tune_heap();
    /* Readers may still be running, or hung on a dead mount, so nothing is torn down under them or waited for. */
    quick_exit((int)run(argc, argv));
}
