#include "model/kin.h"

/* Splits at the last slash. A name with none lies in ".". */
static struct bytes leaf_of(struct bytes name, struct bytes *folder)
{
    const uint8_t *const slash = memrchr(name.data, '/', name.len);
    *folder = slash ? bytes_at(name.data, (size_t)(slash - name.data)) : bytes_of(".");
    return slash ? bytes_from(name, folder->len + 1) : name;
}

static struct run *run_named(const struct model *m, struct bytes text)
{
    const struct name *const name = name_find(text);
    return name ? map_get(&m->runs_by_name, map_key(name)) : NULL;
}

static struct run *nearest_above(const struct model *m, struct bytes name)
{
    struct run *above = NULL;
    while (!above && !bytes_is(name, ".")) {
        leaf_of(name, &name);
        above = run_named(m, name);
    }
    return above;
}

static bool has_hparams(const struct run *run)
{
    return run_series_of(run, KIND_HPARAMS).len > 0;
}

/* add_hparams names its sub-run by time.time(). */
static bool could_be_annex(const struct run *run)
{
    enum { TIMESTAMP_DIGITS = 10 };
    struct bytes folder;
    const struct bytes leaf = leaf_of(name_bytes(run->name), &folder);
    const char *const text = (const char *)leaf.data;
    return has_hparams(run) && strspn(text, "0123456789") == TIMESTAMP_DIGITS &&
           strspn(text, "0123456789.") == leaf.len && run->kin.above &&
           bytes_equal(name_bytes(run->kin.above->name), folder);
}

struct bytes run_split_of(const struct name *name)
{
    static const char *const splits[] = {"train", "validation", "val", "valid", "eval", "test"};
    struct bytes folder;
    const struct bytes leaf = leaf_of(name_bytes(name), &folder);
    for (size_t i = 0; i < COUNT_OF(splits); i++)
        if (bytes_is(leaf, splits[i]))
            return leaf;
    return bytes_of("");
}

/* Keras writes train/ and validation/ side by side; an Estimator trains in a folder and evaluates in eval/ under it. */
static void link_splits(const struct model *m, struct run *run)
{
    const struct bytes split = run_split_of(run->name);
    if (!split.len || bytes_is(split, "train"))
        return;
    struct bytes folder;
    leaf_of(name_bytes(run->name), &folder);
    char *const sibling = xformat("%.*strain", (int)(run->name->len - split.len), run->name->text);
    struct run *training = run_named(m, bytes_of(sibling));
    free(sibling);
    training = training ? training : run_named(m, folder);
    if (!training || !run_series_of(training, KIND_SCALAR).len)
        return;
    /* Where there is both validation/ and test/, the former comes later and wins. */
    if (training->kin.validation)
        run_named(m, name_bytes(training->kin.validation->name))->kin.training = NULL;
    training->kin.validation = run;
    run->kin.training = training;
}

void kin_link(struct model *m)
{
    VEC_EACH (i, &m->runs)
        m->runs.at[i]->kin = (struct kin){0};
    VEC_EACH (i, &m->runs) {
        struct run *const run = m->runs.at[i];
        struct run *const above = nearest_above(m, name_bytes(run->name));
        run->kin.above = above;
        link_splits(m, run);
        if (above)
            above->kin.is_holder = !above->has_steps;
        /* A writer that logs several sessions has a sub-run for each, and none stands for it. */
        if (above && could_be_annex(run))
            above->kin.annex = above->kin.sessions++ ? NULL : run;
    }
    VEC_EACH (i, &m->runs) {
        struct run *const run = m->runs.at[i];
        run->kin.is_annex = run->kin.above && run->kin.above->kin.annex == run;
        run->kin.is_holder = run->kin.is_holder && !run->kin.annex;
    }
}

static const struct run *configuring(const struct run *run)
{
    for (; run; run = run->kin.above) {
        if (has_hparams(run))
            return run;
        if (run->kin.annex)
            return run->kin.annex;
    }
    return NULL;
}

struct series_list run_hparams(const struct run *run)
{
    const struct run *const source = configuring(run);
    return source ? run_series_of(source, KIND_HPARAMS) : (struct series_list){0};
}

struct datum run_hparam(const struct run *run, const struct name *name)
{
    const struct run *const source = configuring(run);
    const struct series *const s = source ? run_series(source, name, KIND_HPARAMS) : NULL;
    return s ? datum_unpack(series_last_value(s)) : (struct datum){0};
}

const struct series *run_metric(const struct run *run, const struct name *tag)
{
    const struct series *const own = run_series(run, tag, KIND_SCALAR);
    return own || !run->kin.annex ? own : run_series(run->kin.annex, tag, KIND_SCALAR);
}
