/* --check: a row for each thing that is wrong. */
#include "report/check/check.h"

#include "base/clock.h"
#include "base/path.h"
#include "io/file.h"
#include "io/procfs.h"
#include "load/fetch/checkpoint_order.h"
#include "os/machine.h"
#include "os/process.h"
#include "report/elsewhere.h"

#include <math.h>
#include <poll.h>

#define POLL_SECONDS 0.25
/* A pass looks at every run, so with thousands, changes gather for this many times what the last one cost. */
#define REST_FACTOR 200
#define LONGEST_REST_SECONDS 0.5

static void warn(struct check *c, struct check_row f, const char *detail)
{
    const struct name *const subject = f.file ? f.file : f.run;
    const uint64_t key = hash_mix(hash_mix(map_key(subject), map_key(f.tag)), hash_bytes(bytes_of(f.problem)));
    if (!map_get(&c->warned, key))
        complain("warning: %s: %s%s%s: %s", subject->text, f.problem, f.tag ? " " : "", f.tag ? f.tag->text : "",
                 detail);
    map_put(&c->warned, key, c);
}

static void write_file(struct check *c, const struct name *path)
{
    const struct model *const m = &c->report->model;
    row_name(&c->rows,
             path && m->hosts.len == 1 ? name_intern(host_path_in_row(m->hosts.at[0], name_bytes(path))) : path);
}

bool check_can_read(struct check *c, const struct asset *a)
{
    if (a->host->name && !map_get(&c->unread_hosts, map_key(a->host))) {
        report_point_to_host(c->report, a->host, true);
        map_put_const(&c->unread_hosts, map_key(a->host), a->host);
    }
    return !a->host->name;
}

static void write_row(struct check *c, struct check_row f, struct bytes detail)
{
    output_set_verdict(EXIT_NOTHING);
    row_name(&c->rows, f.run);
    row_word(&c->rows, f.problem);
    row_name(&c->rows, f.tag);
    row_datum(&c->rows, f.step);
    write_file(c, f.file);
    row_datum(&c->rows, f.offset);
    row_text(&c->rows, detail);
    row_datum(&c->rows, f.record);
    row_shape(&c->rows, f.index);
}

void check_write(struct check *c, struct check_row f, const char *format, ...)
{
    struct buffer detail = {0};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&detail, format, args);
    va_end(args);
    if (f.is_survivable && c->report->request->pid && !c->report->request->all)
        warn(c, f, buffer_text(&detail));
    else
        write_row(c, f, buffer_bytes(&detail));
    buffer_free(&detail);
}

static bool is_of_other_job(const struct check *c, const struct run *run)
{
    return run->job.writer->process.pid_relation >= (c->knows_own_runs ? RELATION_OTHER_PROCESS : RELATION_OTHER_JOB);
}

static void find_own_runs(struct check *c)
{
    const struct model *const m = &c->report->model;
    VEC_EACH (i, &m->runs)
        c->knows_own_runs = c->knows_own_runs || m->runs.at[i]->job.writer->process.pid_relation == RELATION_GUARDED;
    VEC_EACH (i, &m->runs)
        if (is_of_other_job(c, m->runs.at[i]))
            report_warn_once(c->report, "leaving out the runs that other processes write");
}

/* A run stays watched once it has passed the filter, since failing is exactly what makes it stop matching `--where
 * state=live` or `--where 'loss<5'`. */
bool check_watches(struct check *c, const struct run *run)
{
    if (!map_get(&c->watched, map_key(run->name)) && report_wants_run(c->report, run))
        map_put(&c->watched, map_key(run->name), c);
    return map_get(&c->watched, map_key(run->name)) && !is_of_other_job(c, run);
}

static void check_all(struct check *c, enum check_pass pass)
{
    c->pass = pass;
    c->due = INFINITY;
    find_own_runs(c);
    check_values(c);
    check_files(c);
    check_outcomes(c);
    check_weights(c);
    /* Silence is not a problem once the process has ended. */
    if (c->report->request->stale_after > 0 && !c->process_ended)
        (c->report->request->pid ? check_job_silence : check_silence)(c);
}

/* Whether time alone has brought a run into the filter, as it does with `--where age>60`. */
static bool watches_more(struct check *c)
{
    const size_t before = c->watched.len;
    VEC_EACH (i, &c->report->model.runs)
        check_watches(c, c->report->model.runs.at[i]);
    return c->watched.len > before;
}

/* What a host had logged before --new began cannot be told from what is new unless it is read at the start. */
static bool reaches_all_hosts(struct check *c)
{
    const double deadline = clock_steady() + MEND_SECONDS;
    while (report_has_lost_host(c->report) && clock_steady() < deadline)
        report_await_change(c->report, deadline);
    VEC_EACH (i, &c->report->model.hosts) {
        const struct host *const host = c->report->model.hosts.at[i];
        if (host->link.is_lost)
            check_write(c, (struct check_row){.problem = "unreadable", .file = host->name}, "%s",
                        host->link.cause ? host->link.cause->text : "it did not answer at the start");
    }
    return !c->rows.count;
}

/* Follows until there is a problem, or until the process has ended and no fault may still prove transient. */
static void follow(struct check *c)
{
    struct report *const r = c->report;
    const int pid = r->request->pid;
    const bool is_volatile = run_filter_is_volatile(r->request->where);
    const bool has_rules = r->request->rules.len > 0;
    const double patience = pid || is_volatile || has_rules ? POLL_SECONDS : (double)INFINITY;
    if (!r->request->weights && !r->model.runs.len && r->model.assets_of_kind[ASSET_CHECKPOINT])
        complain("checkpoints are followed only with --weights");
    if (r->request->only_new && !reaches_all_hosts(c))
        return;
    check_all(c, r->request->only_new ? PASS_BASELINE : PASS_LIVE);
    if (r->request->only_new)
        complain("checking what is logged from now on");
    while (!c->rows.count && (!c->process_ended || c->awaits_mending || c->awaits_checkpoint)) {
        const uint64_t version = r->model.version;
        const bool ends = !c->process_ended && (pid ? !process_is_running(pid) : load_input_has_ended(&r->load));
        c->process_ended = c->process_ended || ends;
        if (!ends)
            report_await_change(r, clock_steady() + fmin(c->due - clock_wall(), patience));
        /* Quiet files are polled rarely, so look at them again before reporting anything. */
        const bool is_due = ends || clock_wall() >= c->due;
        if (is_due)
            report_catch_up(r);
        const double cpu_before = machine_thread_usage().cpu_seconds;
        if (is_due || r->model.version != version || (is_volatile && watches_more(c)))
            check_all(c, PASS_LIVE);
        else if (has_rules)
            check_outcomes(c); /* time alone may change a run's state */
        const double rest = fmin((machine_thread_usage().cpu_seconds - cpu_before) * REST_FACTOR, LONGEST_REST_SECONDS);
        if (!c->rows.count && !c->process_ended)
            poll(NULL, 0, (int)(rest * 1000));
    }
    if (!c->rows.count)
        check_all(c, PASS_FINAL);
}

static bool has_anything_to_check(struct check *c)
{
    const struct report *const r = c->report;
    VEC_EACH (i, &r->model.runs) {
        const struct run *const run = r->model.runs.at[i];
        bool has_tag = !r->request->tag.text;
        for (size_t j = 0; !has_tag && j < run->kind_start[KIND_HISTOGRAM + 1]; j++)
            has_tag = regex_matches(r->request->tag.regex, name_bytes(run->series.at[j]->tag));
        for (size_t j = 0; !has_tag && j < run->duplicates.len; j++)
            has_tag = regex_matches(r->request->tag.regex, name_bytes(run->duplicates.at[j]->tag));
        if (has_tag && check_watches(c, run))
            return true;
    }
    return false;
}

static void mark_with_parents(struct map *marked, const struct name *path)
{
    for (; !map_get(marked, map_key(path)); path = name_intern(path_parent(name_bytes(path))))
        map_put_const(marked, map_key(path), path);
}

/* Not a problem, since a glob may well match other folders; but "all is well" must not seem to cover them. */
static void name_empty_paths(const struct report *r)
{
    struct map holds_something = {0};
    VEC_EACH (i, &r->model.runs)
        VEC_EACH (j, &r->model.runs.at[i]->files)
            mark_with_parents(&holds_something, r->model.runs.at[i]->files.at[j]->path);
    VEC_EACH (i, &r->model.assets)
        mark_with_parents(&holds_something, r->model.assets.at[i].path);
    for (size_t i = 0; i < r->load.path_count; i++) {
        const struct name *const host = load_host(&r->load, i);
        const char *const path = r->load.paths[i];
        struct file_status status;
        /* The host may spell its PATH otherwise, as it does a ~. */
        if (host ? !model_host(&r->model, host)->files_by_number.len
                 : !map_get(&holds_something, map_key(name_intern(path_trim(bytes_of(path))))) &&
                       file_stat(path, &status) == 0 && status.type == TYPE_DIRECTORY)
            complain("%s: nothing to check here", path);
    }
    map_free(&holds_something);
}

enum exit_status report_check(struct report *r)
{
    /* Static and never freed, as the report is. */
    static struct check c;
    c = (struct check){.report = r, .started = clock_wall()};
    c.job_started = r->request->pid ? fmin(proc_started_at(r->request->pid), c.started) : c.started;
    r->load.verify = true;
    r->quiet_about_damage = true;
    /* Runs of which nothing can be read are problems to report, but a wrong filter is not. */
    if (!report_load(r) && !report_has_lost_host(r) &&
        (!r->model.runs.len || !run_filter_bind(r->request->where, &r->model, &(struct error){0})))
        return EXIT_TROUBLE;
    if (!check_bind_rules(&c) && !report_has_lost_host(r))
        return EXIT_TROUBLE;
    const bool has_records = r->model.assets_of_kind[ASSET_RECORDS] > 0;
    if (r->request->model_path && !has_records)
        complain("%s: no record files to check against the model", load_first_path(&r->load));
    if (r->request->model_path && !(has_records && check_read_rules(&c)))
        return EXIT_TROUBLE;
    rows_start(&c.rows, r->request->format, "run problem tag step file offset detail record index");
    /* Record files are large, so they are checked only with --model, or if there are no runs to check or follow. */
    if (r->request->model_path || (!r->model.runs.len && !r->request->follow))
        check_records(&c);
    if (r->request->follow)
        follow(&c);
    else
        check_all(&c, PASS_FINAL);
    const uint64_t problems = rows_finish(&c.rows);
    if (!problems && c.unread_hosts.len)
        return EXIT_TROUBLE;
    /* If nothing was checked, do not report success. */
    if (!problems && !c.others_checked && !has_anything_to_check(&c)) {
        const bool of_weights = r->request->weights || (!r->model.runs.len && model_has_weights(&r->model));
        report_conclude(r, 0, of_weights ? "weights" : r->request->tag.text ? "scalars" : "runs");
        return EXIT_TROUBLE;
    }
    if (!problems && r->request->weights && !c.weights_checked) {
        complain("--weights: no tensor of a checkpoint was checked");
        /* A job may well end without saving again. */
        if (!r->request->follow)
            return EXIT_TROUBLE;
    }
    /* Status 0 would say that they are sound. A job that is followed is not stopped for it. */
    if (!problems && c.weights_undecoded && !r->request->follow)
        return EXIT_TROUBLE;
    if (!problems && r->load.path_count > 1 && !r->request->run.text)
        name_empty_paths(r);
    const enum exit_status status = report_conclude(r, 1, "runs");
    return status == EXIT_DONE && problems ? EXIT_NOTHING : status;
}
