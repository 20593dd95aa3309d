#include "base/clock.h"
#include "base/hash.h"
#include "base/human.h"
#include "base/path.h"
#include "report/check/check.h"

#include <errno.h>
#include <math.h>

static uint64_t fault_key(const struct name *file, uint64_t place)
{
    return hash_mix(map_key(file), place);
}

/* Whether damage was there before --new began. It stays old when its file is gzipped or its run is renamed. */
static bool is_old(struct check *c, const struct name *path, uint64_t offset)
{
    struct bytes leaf = path_leaf(name_bytes(path));
    leaf.len -= bytes_ends(leaf, ".gz") ? strlen(".gz") : 0;
    const uint64_t key = fault_key(name_intern(leaf), offset);
    if (c->pass == PASS_BASELINE)
        map_put(&c->old_faults, key, c);
    return map_get(&c->old_faults, key) != NULL;
}

/* Whether a fault is to be reported now. Those that stay are noted in `present`. */
static bool has_lasted(struct check *c, struct map *present, const struct name *path, uint64_t place)
{
    const uint64_t key = fault_key(path, place);
    if (map_get(present, key))
        return false;
    const double *const known = map_get(&c->faults_since, key);
    double *const since = xmalloc(sizeof *since);
    *since = known ? *known : clock_wall();
    map_put(present, key, since);
    if (c->pass == PASS_FINAL || clock_wall() >= *since + MEND_SECONDS)
        return true;
    c->due = fmin(c->due, *since + MEND_SECONDS);
    c->awaits_mending = true;
    return false;
}

/* An unreadable file is reported even with --new, since anything logged to it would be missed. */
static bool stays_unreadable(struct check *c, struct map *present, const struct name *path)
{
    if (c->pass == PASS_BASELINE)
        c->due = fmin(c->due, clock_wall());
    return c->pass != PASS_BASELINE && has_lasted(c, present, path, UINT64_MAX);
}

static void check_file(struct check *c, struct map *present, const struct log_file *file)
{
    if (!log_file_is_log(file))
        return;
    if (file->error && stays_unreadable(c, present, file->path))
        check_write(c, (struct check_row){file->run->name, "unreadable", .file = file->path, .is_survivable = true},
                    "%s", file->error->text);
    VEC_EACH (i, &file->damage) {
        const struct damage *const d = &file->damage.at[i];
        const struct check_row f = {file->run->name, "damaged", .file = file->path,
                                    .offset = datum_number(number_u64(d->place.offset)), .is_survivable = true};
        if (!is_old(c, file->path, d->place.offset) && has_lasted(c, present, file->path, d->place.offset))
            check_write(c, f, "%s; %s skipped", d->cause->text, human_plural(d->place.len, "byte").text);
    }
}

/* A job script starts the check beside the job, which has yet to make its directory. */
static bool may_yet_appear(struct check *c, const struct path_problem *p)
{
    const double limit = c->report->request->stale_after;
    if (c->pass == PASS_FINAL || !name_is(p->cause, error_describe(ENOENT)))
        return false;
    const double expected_by =
        limit > 0 && (!c->report->request->pid || c->report->request->all) ? c->started + limit : (double)INFINITY;
    c->due = clock_wall() < expected_by ? fmin(c->due, expected_by) : c->due;
    return clock_wall() < expected_by;
}

/* The values that --where asks about may be in what could not be read. */
static bool might_pass_filter(const struct check *c, const struct log_file *file)
{
    return (file->error || !file->records) && run_filter_is_volatile(c->report->request->where);
}

void check_files(struct check *c)
{
    const struct model *const m = &c->report->model;
    struct map present = {0};
    c->awaits_mending = false;
    VEC_EACH (i, &m->problems) {
        const struct path_problem *const p = &m->problems.at[i];
        if (!may_yet_appear(c, p) && stays_unreadable(c, &present, p->path))
            check_write(c, (struct check_row){.problem = "unreadable", .file = p->path, .is_survivable = true}, "%s",
                        p->cause->text);
    }
    VEC_EACH (i, &m->runs) {
        const struct run *const run = m->runs.at[i];
        for (size_t j = 0; run->damaged && j < run->files.len; j++)
            if (c->pass == PASS_BASELINE || check_watches(c, run) || might_pass_filter(c, run->files.at[j]))
                check_file(c, &present, run->files.at[j]);
    }
    map_free_values(&c->faults_since);
    c->faults_since = present;
}
