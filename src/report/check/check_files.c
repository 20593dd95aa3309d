#include "base/clock.h"
#include "base/human.h"
#include "report/check/check.h"

#include <errno.h>
#include <math.h>

/* NFS can show zeros where data has yet to arrive, and a read can fail once. */
enum { MEND_SECONDS = 5 };

/* Whether a fault is to be reported now. Those that stay are noted in `present`. */
static bool has_lasted(struct check *c, struct map *present, const struct name *path, uint64_t place)
{
    const uint64_t key = map_key(path) * 0x9E3779B97F4A7C15U + place;
    if (c->pass == PASS_BASELINE)
        map_put(&c->old_faults, key, c);
    if (map_get(&c->old_faults, key) || map_get(present, key))
        return false;
    const double *const known = map_get(&c->faults_since, key);
    double *const since = xmalloc(sizeof *since);
    *since = known ? *known : clock_wall();
    map_put(present, key, since);
    c->due = fmin(c->due, *since + MEND_SECONDS);
    return c->pass == PASS_FINAL || clock_wall() >= *since + MEND_SECONDS;
}

/* What cannot be read is never old: nothing that is logged there would be seen. */
static bool stays_unreadable(struct check *c, struct map *present, const struct name *path)
{
    if (c->pass == PASS_BASELINE)
        c->due = fmin(c->due, clock_wall());
    return c->pass != PASS_BASELINE && has_lasted(c, present, path, UINT64_MAX);
}

static void check_file(struct check *c, struct map *present, const struct log_file *file)
{
    if (file->error && stays_unreadable(c, present, file->path))
        check_write(c, (struct finding){file->run->name, "unreadable", .file = file->path}, "%s", file->error->text);
    VEC_EACH (i, &file->damage) {
        const struct damage *const d = &file->damage.at[i];
        const struct finding f = {file->run->name, "damaged", .file = file->path,
                                  .offset = datum_number(number_u64(d->place.offset))};
        if (has_lasted(c, present, file->path, d->place.offset))
            check_write(c, f, "%s; %s skipped", d->cause, human_plural(d->place.len, "byte").text);
    }
}

/* A job script starts the check beside the job, which has yet to make its directory. */
static bool may_yet_appear(struct check *c, const struct path_problem *p)
{
    const double limit = c->report->request->stale_after;
    if (c->pass == PASS_FINAL || !name_is(p->cause, error_describe(ENOENT)))
        return false;
    const double expected_by = limit > 0 ? c->started + limit : (double)INFINITY;
    c->due = clock_wall() < expected_by ? fmin(c->due, expected_by) : c->due;
    return clock_wall() < expected_by;
}

void check_files(struct check *c)
{
    const struct model *const m = &c->report->model;
    struct map present = {0};
    VEC_EACH (i, &m->problems) {
        const struct path_problem *const p = &m->problems.at[i];
        if (!may_yet_appear(c, p) && stays_unreadable(c, &present, p->path))
            check_write(c, (struct finding){.problem = "unreadable", .file = p->path}, "%s", p->cause->text);
    }
    VEC_EACH (i, &m->runs) {
        const struct run *const run = m->runs.at[i];
        for (size_t j = 0; run->damaged && j < run->files.len && report_wants_run(c->report, run); j++)
            check_file(c, &present, run->files.at[j]);
    }
    map_free_values(&c->faults_since);
    c->faults_since = present;
}
