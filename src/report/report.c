#include "report/report.h"

#include "base/clock.h"
#include "base/human.h"
#include "base/text.h"
#include "base/words.h"
#include "load/fetch/graph_reader.h"
#include "model/defined/defined.h"
#include "query/runs/baseline.h"
#include "query/runs/definition_check.h"
#include "query/runs/job_text.h"
#include "query/runs/metric.h"
#include "query/runs/run_state.h"
#include "query/runs/table_metrics.h"
#include "report/elsewhere.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define PROGRESS_DELAY_SECONDS 0.3
#define PROGRESS_EVERY_SECONDS 0.1
enum { MOST_WARNINGS_PER_FILE = 20, MOST_NOTED_FILES = 10 };

static bool wants_run(void *context, const struct name *run)
{
    const struct report *const r = context;
    /* With --split, run names are known only once the files are read. A baseline need not match --run. */
    return r->request->view.split || r->request->view.runs.baseline ||
           regex_matches(r->request->run.regex, name_bytes(run_join_name(&r->join, run)));
}

/* --run leaves other runs' event files unread, until a log of another kind shows that they may be parts of jobs. */
static void read_possible_sources(struct report *r)
{
    if (loader_progress(r->loader).files_refused && model_has_other_sources(&r->model, SOURCE_EVENTS))
        loader_stop_refusing(r->loader);
}

/* A slow host holds up no rows that are printed as they come. */
static bool is_loaded(const struct report *r, struct load_progress p)
{
    return r->request->mode == MODE_EXPORT && r->request->follow ? p.is_idle_here : p.idle;
}

static void show_progress(const struct report *r, struct load_progress p)
{
    struct buffer text = {0};
    if (p.awaited_host && p.bytes_done >= p.bytes_total) {
        buffer_puts(&text, "connecting to ");
        text_escape(&text, name_bytes(p.awaited_host));
    } else {
        buffer_printf(&text, "loading %s: %s of %s", human_plural(r->model.runs.len, "run").text,
                      human_bytes(p.bytes_done).text, human_bytes(p.bytes_total).text);
    }
    /* A question from ssh starts at the left edge too, and so writes over this. */
    fprintf(stderr, "%s\033[K\r", text.at);
    buffer_free(&text);
}

static void wait_with_progress(struct report *r)
{
    double next_shown = isatty(STDERR_FILENO) ? clock_steady() + PROGRESS_DELAY_SECONDS : (double)INFINITY;
    bool shown = false;
    for (struct load_progress p; !is_loaded(r, p = loader_progress(r->loader)); loader_wait(r->loader, next_shown)) {
        if (clock_steady() < next_shown)
            continue;
        show_progress(r, p);
        next_shown = clock_steady() + PROGRESS_EVERY_SECONDS;
        shown = true;
    }
    if (shown)
        fputs("\r\033[K", stderr);
}

/* A command or a process that hangs costs a few seconds, and leaves what it would have said unknown. */
static void wait_for_writers(struct report *r)
{
    enum { PATIENCE_SECONDS = 3 };
    const double deadline = clock_steady() + PATIENCE_SECONDS;
    for (struct load_progress p = loader_progress(r->loader); !(p.knows_writers && p.idle) && clock_steady() < deadline;
         p = loader_progress(r->loader))
        loader_wait(r->loader, deadline);
    wait_with_progress(r);
}

void report_warn_once(struct report *r, const char *format, ...)
{
    struct buffer text = {0};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&text, format, args);
    va_end(args);
    const struct name *const warning = name_intern(buffer_bytes(&text));
    if (!map_get(&r->warned, map_key(warning)))
        complain("%s", warning->text);
    map_put_const(&r->warned, map_key(warning), warning);
    buffer_free(&text);
}

static void warn_of_file(struct report *r, const struct log_file *file)
{
    if (file->error)
        report_warn_once(r, "%s: %s", file->path->text, file->error->text);
    for (size_t i = 0; i < MIN(file->damage.len, MOST_WARNINGS_PER_FILE); i++) {
        const struct damage *const d = &file->damage.at[i];
        report_warn_once(r, "%s: offset %" PRIu64 ": %s; %s skipped", file->path->text, d->place.offset, d->cause->text,
                         human_plural(d->place.len, "byte").text);
    }
    if (file->damage.len > MOST_WARNINGS_PER_FILE)
        report_warn_once(r, "%s: damaged in %zu more places", file->path->text,
                         file->damage.len - MOST_WARNINGS_PER_FILE);
}

/* While following, an unfinished last line is normal, and is not reported. */
static void tell_notes(struct report *r)
{
    log_file_list files = {0};
    model_noted_files(&r->model, &files);
    for (size_t i = 0; i < MIN(files.len, MOST_NOTED_FILES); i++) {
        const struct name *note;
        for (size_t j = 0; (note = log_file_note(files.at[i], j)); j++)
            if (!r->request->follow || note != files.at[i]->notice)
                complain("%s: %s", files.at[i]->path->text, note->text);
    }
    if (files.len > MOST_NOTED_FILES)
        complain("parts of %s are not read either; on the screen, ! lists them",
                 human_plural(files.len - MOST_NOTED_FILES, "more file").text);
    VEC_FREE(&files);
}

/* Returns whether anything could be read. */
static bool warn_of_problems(struct report *r)
{
    bool readable = r->model.assets.len > 0;
    report_tell_of_hosts(r);
    const bool awaits_paths = r->request->mode == MODE_CHECK && r->request->follow;
    VEC_EACH (i, &r->model.problems) {
        const struct path_problem *const p = &r->model.problems.at[i];
        if (p->path != p->host->name && (!awaits_paths || !name_is(p->cause, error_describe(ENOENT))))
            report_warn_once(r, "%s: %s", p->path->text, p->cause->text);
    }
    VEC_EACH (i, &r->model.runs) {
        VEC_EACH (j, &r->model.runs.at[i]->files) {
            const struct log_file *const file = r->model.runs.at[i]->files.at[j];
            if (!r->quiet_about_damage && log_file_has_faults(file))
                warn_of_file(r, file);
            readable = readable || file->records || (!file->error && !file->damage.len && log_file_is_log(file));
        }
    }
    return readable;
}

/* When following, what a definition names may be yet to come. */
static bool check_definitions(struct report *r)
{
    bool is_valid = true;
    size_t cursor = 0;
    struct error err;
    for (const struct name *text; r->model.runs.len && (text = map_next(&r->request->view.definitions, &cursor));) {
        const size_t logged = definition_count_logged(&r->model, text);
        if (!definition_check_result(&r->model, text, &err)) {
            complain("--define %s: %s", text->text, err.text);
            is_valid = r->request->follow;
        } else if (logged) {
            complain("--define %s: not used in %s that logged this tag", text->text, human_plural(logged, "run").text);
        }
    }
    return is_valid;
}

static bool bind_filter(struct report *r)
{
    const struct run_settings *const settings = &r->request->view.runs;
    struct error err;
    r->basis = (struct comparison_basis){settings->baseline ? baseline_find(&r->model, settings->baseline, &err) : NULL,
                                         settings->planned_steps};
    if (settings->baseline && !r->basis.baseline && !r->request->follow) {
        complain("--baseline: %s", err.text);
        return false;
    }
    for (struct bytes rest = grouping_hparams(&r->grouping); rest.len;) {
        const struct name *const hparam = name_intern(grouping_next_hparam(&r->model, &rest));
        bool known = false;
        for (size_t i = 0; !known && i < r->model.runs.len; i++)
            known = run_hparam(r->model.runs.at[i], hparam).kind != DATUM_NONE;
        if (!known) {
            complain("--group: no run has a hyperparameter named %s", hparam->text);
            return false;
        }
    }
    /* When following, what the filter names may be yet to come. */
    const bool bound = run_filter_bind(r->request->where, &r->model, &err);
    run_filter_set_basis(r->request->where, r->basis);
    if (bound || r->request->follow)
        return true;
    complain("--where: %s", err.text);
    return false;
}

void report_warn_of_time_limit(struct report *r, const struct run *run)
{
    const struct error warning = time_limit_warning(run, r->basis.planned_steps, clock_wall());
    if (!warning.text[0] || map_get(&r->warned, map_key(run->job.id)))
        return;
    map_put_const(&r->warned, map_key(run->job.id), run->job.id);
    complain("%s %s", run->name->text, warning.text);
}

bool report_load(struct report *r)
{
    r->load.wants_run = wants_run;
    r->load.context = r;
    run_join_apply(&r->join, &r->model, r->request->view.join, r->request->view.split, &r->request->view.start.aliases);
    model_define(&r->model, &r->request->view.definitions);
    r->loader = loader_create(model_sink(&r->model), &r->load);
    wait_with_progress(r);
    read_possible_sources(r);
    wait_with_progress(r);
    wait_for_writers(r);
    tell_notes(r);
    if (load_is_of_jobs(&r->load) && r->model.runs.len && hosts_jobs(&r->model).jobs_without_logs)
        complain("%s", jobs_remark(&r->model, false).text);
    if (warn_of_problems(r) || loader_progress(r->loader).files_refused)
        return check_definitions(r) && bind_filter(r);
    /* A job script starts --check beside the job, which has yet to make its directory. */
    if (r->request->follow &&
        (!r->model.problems.len || r->load.spool || report_has_lost_host(r) || r->request->mode == MODE_CHECK)) {
        complain("waiting for logs in %s", load_first_path(&r->load));
        return true;
    }
    if (!r->warned.len && !load_is_of_jobs(&r->load) && !report_has_lost_host(r))
        complain("%s: no logs, graphs or checkpoints found%s", r->load.paths[0],
                 r->load.path_count > 1 ? ", nor in the other PATHs" : "");
    if (hosts_jobs(&r->model).has_sought_jobs)
        complain("%s", jobs_remark(&r->model, !load_is_of_jobs(&r->load)).text);
    return false;
}

void report_await_change(struct report *r, double deadline)
{
    /* Nothing signals the end of a pipe, so poll for it. */
    deadline = r->load.spool ? fmin(deadline, clock_steady() + 0.25) : deadline;
    const uint64_t version = r->model.version;
    while (r->model.version == version && clock_steady() < deadline)
        loader_wait(r->loader, deadline);
    read_possible_sources(r);
    warn_of_problems(r);
    bind_filter(r);
}

void report_catch_up(struct report *r)
{
    loader_refresh(r->loader);
    while (!loader_progress(r->loader).idle)
        loader_wait(r->loader, INFINITY);
    wait_for_writers(r);
    bind_filter(r);
}

bool report_wants_run(const struct report *r, const struct run *run)
{
    if (!run_matches(run, r->request->run.regex))
        return false;
    return !r->request->where ||
           run_filter_matches(r->request->where, run->relations.is_hparams_run ? run->relations.above : run,
                              clock_wall());
}

void report_tabulate(struct report *r, struct run_table *out, bool fold)
{
    run_list wanted = {0};
    VEC_EACH (i, &r->model.runs)
        if (report_wants_run(r, r->model.runs.at[i]))
            VEC_PUSH(&wanted, r->model.runs.at[i]);
    grouping_sync(&r->grouping, &r->model);
    run_table_build(out, wanted.at, wanted.len, &r->grouping, fold);
    VEC_FREE(&wanted);
}

void report_label_runs(const struct report *r, struct run_looks *looks)
{
    run_list runs = {0};
    VEC_EACH (i, &r->model.runs)
        if (run_matches(r->model.runs.at[i], r->request->run.regex))
            VEC_PUSH(&runs, r->model.runs.at[i]);
    run_looks_label(looks, runs.at, runs.len, &r->grouping);
    VEC_FREE(&runs);
}

struct run_field report_field(const struct report *r, const char *option, struct bytes key)
{
    const struct run_field field = run_field_find(&r->model, key);
    if (!field.kind)
        complain("%s: no column, hyperparameter or tag is named '%.*s'", option, (int)key.len, key.data);
    if (field.kind != FIELD_DELTA || r->basis.baseline)
        return run_field_against(field, r->basis);
    complain("%s: %.*s needs --baseline", option, (int)key.len, key.data);
    return (struct run_field){0};
}

bool report_order(const struct report *r, struct run_field *field, bool *reversed)
{
    const char *const key = r->model.runs.len ? r->request->view.table.sort_key : NULL;
    *reversed = key && key[0] == '-';
    *field = report_field(r, "--sort", bytes_of(key ? key + *reversed : "run"));
    if (field->kind == FIELD_BEST && !metric_direction(&r->model, field->name))
        complain("cannot tell whether lower or higher %s is better, so taking lower (max:TAG sorts the other way)",
                 field->name->text);
    return field->kind != FIELD_NONE;
}

void report_matching_tags(const struct report *r, name_list *out)
{
    struct map seen = {0};
    struct series_cursor cursor = {0};
    for (const struct series *s; (s = report_next_series(r, KIND_SCALAR, &cursor));) {
        if (!map_get(&seen, map_key(s->tag)))
            VEC_PUSH(out, s->tag);
        map_put_const(&seen, map_key(s->tag), s);
    }
    map_free(&seen);
    VEC_SORT(out, name_compare_indirect);
    metrics_keep_distinct(out, (const struct run *const *)r->model.runs.at, r->model.runs.len);
}

/* Each link from a series to its last points is a cache miss, which counts when a run has 20,000 short ones. */
PREFETCHES void prefetch_following(struct series_list list, size_t next)
{
    if (next + 6 >= list.len)
        return;
    prefetch(list.at[next + 6], sizeof(struct series));
    __builtin_prefetch(list.at[next + 4]->all.at);
    __builtin_prefetch(list.at[next + 4]->tag);
    block_prefetch(list.at[next + 2]->all.at[0].block);
}

const struct series *report_next_series(const struct report *r, enum series_kind kind, struct series_cursor *cursor)
{
    for (; cursor->run < r->model.runs.len; cursor->run++, cursor->series = 0) {
        const struct series_list list =
            run_series_among(r->model.runs.at[cursor->run], kind, kind == KIND_TEXT ? KIND_CONSOLE : kind);
        if (cursor->series == 0 && !report_wants_run(r, r->model.runs.at[cursor->run]))
            continue;
        while (cursor->series < list.len) {
            const struct series *const s = list.at[cursor->series++];
            prefetch_following(list, cursor->series);
            /* A console file would bury the text that the job's logger holds. */
            const bool needs_asking =
                s->kind == KIND_CONSOLE && s->strands->file->traits.source != SOURCE_WANDB && s->run->has_logger;
            if (regex_matches(r->request->tag.regex, name_bytes(s->tag)) && (!needs_asking || r->request->tag.text))
                return s;
        }
    }
    return NULL;
}

enum exit_status report_conclude(const struct report *r, uint64_t count, const char *things)
{
    const struct request *const q = r->request;
    struct error err;
    if (regex_gave_up(q->run.regex, &err) || regex_gave_up(q->tag.regex, &err) || run_filter_gave_up(q->where, &err) ||
        regex_gave_up(r->grouping.regex, &err) || regex_gave_up(r->join.regex, &err)) {
        complain("%s", err.text);
        return EXIT_TROUBLE;
    }
    if (count)
        return EXIT_DONE;
    if (!r->model.runs.len && r->model.assets.len && r->model.assets.at[0].host->name) {
        report_point_to_host(r, r->model.assets.at[0].host, false);
        return EXIT_TROUBLE;
    }
    if (q->run.text && !r->model.runs.len)
        complain("no run matches '%s'", q->run.text);
    else if (q->where)
        complain("no %s where %s", things, q->view.run_filter);
    else if (q->tag.text)
        complain("no %s with a tag that matches '%s'", things, q->tag.text);
    else
        complain("no %s in %s", things, load_first_path(&r->load));
    return EXIT_NOTHING;
}

#define AS_OPTIONS_TAKEN(id, function, options) [MODE_##id] = (options),

static bool is_about_runs(const struct request *q)
{
    static const unsigned takes[] = {[MODE_NONE] = TAKES_WHERE, MODES(AS_OPTIONS_TAKEN)};
    return takes[q->mode] & TAKES_WHERE && !q->search;
}

static bool mentions_usage(const char *fields)
{
    return fields && text_mentions(bytes_of(fields), "gpu memory");
}

enum monitoring report_monitoring(const struct request *q)
{
    bool wants_usage = mentions_usage(q->row_style.columns) || mentions_usage(q->view.run_filter) ||
                       mentions_usage(q->view.table.sort_key);
    VEC_EACH (i, &q->rules)
        wants_usage = wants_usage || mentions_usage(q->rules.at[i].text);
    if (!is_about_runs(q))
        return MONITOR_NOTHING;
    if (wants_usage)
        return MONITOR_USAGE;
    const bool wants_states =
        q->mode == MODE_LIST || q->mode == MODE_CHECK || q->mode == MODE_EFFECTS || q->where || q->view.table.sort_key;
    return wants_states ? MONITOR_STATES : MONITOR_WRITERS;
}

#define AS_FUNCTION(id, function, ...) [MODE_##id] = (function),

enum exit_status report_run(const struct request *request, const struct load_options *load)
{
    static enum exit_status (*const modes[])(struct report *) = {[MODE_NONE] = report_scalars, MODES(AS_FUNCTION)};
    /* Static and never freed: the program ends next, and freeing millions of blocks would only delay that. */
    static struct report report;
    report = (struct report){.request = request, .load = *load};
    if (request->mode == MODE_NONE && request->view.table.sort_key) {
        complain("--sort goes with --list, --plot, --effects or the screen");
        return EXIT_TROUBLE;
    }
    rows_set_style(request->row_style);
    if (!request->follow)
        report.load.watch = WATCH_ONCE;
    if (load->hosts && (!is_about_runs(request) || request->weights || request->model_path || request->pid))
        return report_elsewhere(&report);
    grouping_set(&report.grouping, request->view.group_rule, request->view.group_argument, &(struct error){0});
    const bool is_of_groups = request->view.group_rule && request->mode != MODE_PLOT && request->mode != MODE_LIST;
    const enum mode mode = request->mode == MODE_NONE && request->search ? MODE_NODES : request->mode;
    const enum exit_status status = is_of_groups ? report_groups(&report) : modes[mode](&report);
    if (!load->hosts || !report.loader || (mode == MODE_CHECK && status == EXIT_NOTHING))
        return status;
    /* A script must not take the rows of some hosts, or some of a host's rows, for all. */
    loader_update(report.loader, INFINITY);
    warn_of_problems(&report);
    return report_has_lost_host(&report) ? EXIT_TROUBLE : status;
}
