/* --check: a row for each thing that is wrong. */
#include "report/check/check.h"

#include "base/clock.h"
#include "os/process.h"

#include <math.h>

#define PROCESS_POLL_SECONDS 0.25

void check_write(struct check *c, struct finding f, const char *format, ...)
{
    struct buffer detail = {0};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&detail, format, args);
    va_end(args);
    output_set_verdict(EXIT_NOTHING);
    row_name(&c->rows, f.run);
    row_word(&c->rows, f.problem);
    row_name(&c->rows, f.tag);
    row_datum(&c->rows, f.step);
    row_name(&c->rows, f.file);
    row_datum(&c->rows, f.offset);
    row_text(&c->rows, buffer_bytes(&detail));
    buffer_free(&detail);
}

static void check_all(struct check *c, enum check_pass pass)
{
    c->pass = pass;
    c->due = INFINITY;
    check_values(c);
    check_files(c);
    /* The silence of a job that has ended is no fault. */
    if (c->report->request->stale_after > 0 && !(pass == PASS_FINAL && c->report->request->pid))
        check_silence(c);
}

/* Until there is a problem, or the process ends. */
static void follow(struct check *c)
{
    struct report *const r = c->report;
    const int pid = r->request->pid;
    check_all(c, r->request->only_new ? PASS_BASELINE : PASS_LIVE);
    if (r->request->only_new)
        complain("checking what is logged from now on");
    while (!c->rows.count && (!pid || process_is_running(pid))) {
        const uint64_t version = r->model.version;
        report_await_change(r, clock_steady() +
                                   fmin(c->due - clock_wall(), pid ? PROCESS_POLL_SECONDS : (double)INFINITY));
        /* Files are polled seldom once they are quiet, so none is blamed without a fresh look. */
        const bool is_due = clock_wall() >= c->due;
        if (is_due)
            report_catch_up(r);
        if (is_due || r->model.version != version)
            check_all(c, PASS_LIVE);
    }
    if (!c->rows.count) {
        report_catch_up(r);
        check_all(c, PASS_FINAL);
    }
}

static bool has_anything_to_check(const struct report *r)
{
    bool any = false;
    VEC_EACH (i, &r->model.runs)
        any = any || report_wants_run(r, r->model.runs.at[i]);
    return any && (!r->request->tag.text || report_next_series(r, KIND_SCALAR, &(struct series_cursor){0}) ||
                   report_next_series(r, KIND_HISTOGRAM, &(struct series_cursor){0}));
}

enum exit_status report_check(struct report *r)
{
    /* Static and never freed, as the report is. */
    static struct check c;
    c = (struct check){.report = r, .started = clock_wall()};
    r->load.verify = true;
    r->quiet_about_damage = true;
    if (!report_load(r) && !r->model.runs.len)
        return EXIT_TROUBLE;
    rows_start(&c.rows, r->request->format, "run problem tag step file offset detail");
    if (r->request->follow)
        follow(&c);
    else if (has_anything_to_check(r))
        check_all(&c, PASS_FINAL);
    const uint64_t problems = rows_finish(&c.rows);
    /* A check of nothing must not pass for a clean bill of health. */
    if (!problems && !has_anything_to_check(r)) {
        report_conclude(r, 0, r->request->tag.text ? "scalars" : "runs");
        return EXIT_TROUBLE;
    }
    const enum exit_status status = report_conclude(r, 1, "runs");
    return status == EXIT_DONE && problems ? EXIT_NOTHING : status;
}
