/* --check: a row for each thing that is wrong with a run. */
#include "base/clock.h"
#include "base/human.h"
#include "model/run_relations.h"
#include "report/report.h"

#include <math.h>

struct finding {
    const struct name *run;
    const char *problem;
    const struct name *tag;
    struct datum step;
    const struct name *file;
    struct datum offset;
};

PRINTF_LIKE(3, 4) static void write_finding(struct rows *rows, struct finding f, const char *format, ...)
{
    struct buffer detail = {0};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&detail, format, args);
    va_end(args);
    row_name(rows, f.run);
    row_word(rows, f.problem);
    row_name(rows, f.tag);
    row_datum(rows, f.step);
    row_name(rows, f.file);
    row_datum(rows, f.offset);
    row_text(rows, buffer_bytes(&detail));
    buffer_free(&detail);
}

static void check_values(struct rows *rows, const struct report *r)
{
    struct series_cursor cursor = {0};
    for (const struct series *s; (s = report_next_series(r, KIND_SCALAR, &cursor));) {
        if (!s->stats.nonfinite)
            continue;
        const struct point first = series_point(s, s->stats.first_nonfinite_at);
        write_finding(rows, (struct finding){s->run->name, "nonfinite", s->tag, datum_number(number_i64(first.step))},
                      "%s; %s of %s not finite", human_exact(first.value).text, human_grouped(s->stats.nonfinite).text,
                      human_plural(series_count(s), "value").text);
    }
}

static void check_file(struct rows *rows, const struct log_file *file)
{
    struct finding f = {.run = file->run->name, .problem = "damaged", .file = file->path};
    if (file->error)
        write_finding(rows, f, "%s", file->error->text);
    VEC_EACH (i, &file->damage) {
        const struct damage *const d = &file->damage.at[i];
        f.offset = datum_number(number_u64(d->place.offset));
        write_finding(rows, f, "%s; %s skipped", d->cause, human_plural(d->place.len, "byte").text);
    }
}

/* Training and validation take turns, so either one's write is a sign of life. */
static double last_sign_of_life(const struct run *run)
{
    const struct run *const partner = run->relations.training ? run->relations.training : run->relations.validation;
    return partner ? fmax(run->updated, partner->updated) : run->updated;
}

/* Returns the Unix time at which the run will count as stalled. */
static double check_silence(struct rows *rows, const struct run *run, double limit)
{
    if (limit <= 0 || run->relations.is_hparams_run || run->relations.is_container)
        return INFINITY;
    const double silence = clock_wall() - last_sign_of_life(run);
    const struct datum step = run->has_steps ? datum_number(number_i64(run->last_step)) : (struct datum){0};
    if (silence >= limit)
        write_finding(rows, (struct finding){run->name, "stalled", NULL, step}, "silent for %s",
                      human_duration(silence).text);
    return last_sign_of_life(run) + limit;
}

/* Returns the Unix time by which to look again. */
static double check(struct rows *rows, const struct report *r, double started)
{
    const double limit = r->request->stale_after;
    double due = r->model.runs.len || limit <= 0 ? (double)INFINITY : started + limit;
    if (clock_wall() >= due)
        write_finding(rows, (struct finding){name_of("."), "stalled"}, "no run has started");
    check_values(rows, r);
    VEC_EACH (i, &r->model.runs) {
        const struct run *const run = r->model.runs.at[i];
        if (!report_wants_run(r, run))
            continue;
        VEC_EACH (j, &run->files)
            check_file(rows, run->files.at[j]);
        due = fmin(due, check_silence(rows, run, limit));
    }
    return due;
}

enum exit_status report_check(struct report *r)
{
    r->load.verify = true;
    r->quiet_about_damage = true;
    if (!report_load(r) && !r->model.runs.len)
        return EXIT_TROUBLE;
    /* A check of nothing must not pass for a clean bill of health. */
    bool any = false;
    VEC_EACH (i, &r->model.runs)
        any = any || report_wants_run(r, r->model.runs.at[i]);
    any = any && (!r->request->tag.text || report_next_series(r, KIND_SCALAR, &(struct series_cursor){0}));
    if (!any && !r->request->follow) {
        report_conclude(r, 0, r->request->tag.text ? "scalars" : "runs");
        return EXIT_TROUBLE;
    }
    struct rows rows;
    rows_start(&rows, r->request->format, "run problem tag step file offset detail");
    const double started = clock_wall();
    double due = check(&rows, r, started);
    while (!rows.count && r->request->follow) {
        report_await_change(r, clock_steady() + (due - clock_wall()));
        due = check(&rows, r, started);
    }
    const uint64_t problems = rows_finish(&rows);
    const enum exit_status status = report_conclude(r, 1, "runs");
    return status == EXIT_DONE && problems ? EXIT_NOTHING : status;
}
