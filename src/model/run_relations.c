#include "model/run_relations.h"

#include "base/path.h"

static struct bytes own_name(const struct run *run)
{
    return host_own_run(run->host, name_bytes(run->name));
}

/* The run that has this name on the host of `near`; NULL if there is none. */
static struct run *run_named(const struct run *near, struct bytes text)
{
    struct buffer full = {0};
    const struct bytes host = bytes_at(near->name->text, near->name->len - own_name(near).len);
    if (host.len) {
        buffer_add(&full, host);
        buffer_add(&full, text);
    }
    const struct name *const name = name_find(host.len ? buffer_bytes(&full) : text);
    buffer_free(&full);
    return name ? map_get(&near->model->runs_by_name, map_key(name)) : NULL;
}

static struct run *nearest_above(const struct run *run)
{
    struct run *above = NULL;
    for (struct bytes name = own_name(run); !above && !bytes_is(name, ".");) {
        name = path_parent(name);
        above = run_named(run, name);
    }
    return above;
}

static bool has_hparams(const struct run *run)
{
    return run_series_of(run, KIND_HPARAMS).len > 0;
}

bool run_is_named_by_time(const struct name *name)
{
    enum { TIMESTAMP_DIGITS = 10 };
    const char *const leaf = path_base(name->text);
    return strspn(leaf, "0123456789") == TIMESTAMP_DIGITS && !leaf[strspn(leaf, "0123456789.")];
}

static bool could_be_hparams_run(const struct run *run)
{
    return has_hparams(run) && run_is_named_by_time(run->name) && run->relations.above &&
           bytes_equal(own_name(run->relations.above), path_parent(own_name(run)));
}

struct bytes run_split_of(const struct name *name)
{
    static const char *const splits[] = {"train", "validation", "val", "valid", "eval", "test"};
    const struct bytes leaf = path_leaf(name_bytes(name));
    return BYTES_IS_AMONG(leaf, splits) ? leaf : bytes_of("");
}

struct bytes run_name_without_split(const struct name *name)
{
    const size_t len = name->len - run_split_of(name).len;
    return bytes_at(name->text, len - (len && len < name->len));
}

/* Keras writes train/ and validation/ side by side; an Estimator trains in a folder and evaluates in eval/ under it. */
static void link_splits(struct run *run)
{
    const struct bytes name = own_name(run);
    const struct bytes split = run_split_of(run->name);
    if (!split.len || bytes_is(split, "train"))
        return;
    char *const sibling = xformat("%.*strain", (int)(name.len - split.len), name.data);
    struct run *training = run_named(run, bytes_of(sibling));
    free(sibling);
    training = training ? training : run_named(run, path_parent(name));
    if (!training || !run_series_of(training, KIND_SCALAR).len)
        return;
    /* Where there is both validation/ and test/, validation/ sorts later and wins. */
    if (training->relations.validation)
        ((struct run *)map_get(&run->model->runs_by_name, map_key(training->relations.validation->name)))
            ->relations.training = NULL;
    training->relations.validation = run;
    run->relations.training = training;
}

/* Whether another job has since logged over the run from its start, so that the session was not this job's. */
static bool has_restarted_since_session(const struct run *run)
{
    const struct series *const s = run->densest;
    return run->relations.sessions == 1 && s && s->superseded && s->count &&
           series_point(s, 0).wall_time > run->relations.session_time;
}

bool run_relations_are_stale(const struct run *run)
{
    return run->relations.sessions == 1 && has_restarted_since_session(run) == (run->relations.hparams_run != NULL);
}

void run_relations_link(struct model *m)
{
    VEC_EACH (i, &m->runs)
        m->runs.at[i]->relations = (struct run_relations){0};
    VEC_EACH (i, &m->runs) {
        struct run *const run = m->runs.at[i];
        struct run *const above = nearest_above(run);
        run->relations.above = above;
        link_splits(run);
        if (above)
            above->relations.is_container = !above->has_steps;
        /* A writer that logs several sessions has a sub-run for each, and then none is its hparams_run. */
        if (above && could_be_hparams_run(run)) {
            above->relations.session_time = run->last_time;
            above->relations.hparams_run =
                above->relations.sessions++ || has_restarted_since_session(above) ? NULL : run;
        }
    }
    VEC_EACH (i, &m->runs) {
        struct run *const run = m->runs.at[i];
        run->relations.is_hparams_run = run->relations.above && run->relations.above->relations.hparams_run == run;
        run->relations.is_container = run->relations.is_container && !run->relations.hparams_run;
    }
}

static const struct run *configuring(const struct run *run)
{
    for (; run; run = run->relations.above) {
        if (has_hparams(run))
            return run;
        if (run->relations.hparams_run)
            return run->relations.hparams_run;
    }
    return NULL;
}

struct series_list run_hparams(const struct run *run)
{
    const struct run *const source = configuring(run);
    return source ? run_series_of(source, KIND_HPARAMS) : (struct series_list){0};
}

struct plan run_plan(const struct run *run)
{
    const struct run *const source = configuring(run);
    return source ? source->plan : (struct plan){0};
}

struct datum run_hparam(const struct run *run, const struct name *name)
{
    const struct run *const source = configuring(run);
    const struct series *const s = source ? run_series(source, name, KIND_HPARAMS) : NULL;
    return s ? datum_unpack(series_last_value(s)) : (struct datum){0};
}

const struct series *run_metric(const struct run *run, const struct name *tag)
{
    const struct series *const own = run_scalars(run, tag);
    return own || !run->relations.hparams_run ? own : run_scalars(run->relations.hparams_run, tag);
}
