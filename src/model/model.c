#include "model/model.h"

#include "model/run_relations.h"

#include <math.h>

void damage_note(damage_list *list, struct damage damage)
{
    struct damage *const last = list->len ? &VEC_LAST(list) : NULL;
    if (last && last->cause == damage.cause && last->place.offset + last->place.len == damage.place.offset)
        last->place.len += damage.place.len;
    else
        VEC_PUSH(list, damage);
}

const struct run *model_run(const struct model *m, const struct name *name)
{
    return map_get(&m->runs_by_name, map_key(name));
}

const struct series *run_series(const struct run *run, const struct name *tag, enum series_kind kind)
{
    return map_get(&run->series_by_key, series_key(tag, kind));
}

struct entry_ref series_entry(const struct series *s, uint64_t index)
{
    const struct log_file *const file = s->all.at[chain_link_of(&s->all, index)].block->file;
    const struct point point = chain_point(&s->all, index);
    return (struct entry_ref){file->path, file->revision,  entry_unpack(point.value),
                              point.step, point.wall_time, file->format};
}

void model_touch(struct model *m, struct run *run)
{
    if (!run->unsettled)
        VEC_PUSH(&m->unsettled, run);
    run->unsettled = true;
}

static uint32_t colour_for(struct model *m, const struct name *name)
{
    uint32_t *colour = map_get(&m->colours, map_key(name));
    if (!colour) {
        colour = xmalloc(sizeof *colour);
        *colour = (uint32_t)m->colours.len;
        map_put(&m->colours, map_key(name), colour);
    }
    return *colour;
}

static struct run *obtain_run(struct model *m, const struct name *name)
{
    struct run *run = map_get(&m->runs_by_name, map_key(name));
    if (!run) {
        run = xcalloc(1, sizeof *run);
        run->name = name;
        run->colour = colour_for(m, name);
        map_put(&m->runs_by_name, map_key(name), run);
        VEC_PUSH(&m->runs, run);
        m->unsorted = true;
    }
    model_touch(m, run);
    return run;
}

struct log_file *model_add_file(struct model *m, const struct name *run, const struct name *path)
{
    struct log_file *const file = xcalloc(1, sizeof *file);
    file->run = obtain_run(m, run);
    file->path = path;
    file->revision = m->version;
    VEC_PUSH(&file->run->files, file);
    return file;
}

void model_empty_file(struct model *m, struct log_file *file)
{
    VEC_EACH (i, &file->run->series)
        series_remove_file(file->run->series.at[i], file);
    file->damage.len = 0;
    file->records = 0;
    file->revision = ++m->version;
    model_touch(m, file->run);
}

static void free_file(struct log_file *file)
{
    VEC_FREE(&file->damage);
    free(file);
}

void model_remove_file(struct model *m, struct log_file *file)
{
    struct run *const run = file->run;
    model_empty_file(m, file);
    VEC_EACH (i, &run->files)
        if (run->files.at[i] == file)
            run->files.at[i] = run->files.at[--run->files.len];
    free_file(file);
}

void model_add_block(struct model *m, struct log_file *file, const struct name *tag, enum series_kind kind,
                     const struct name *plugin, struct block *block)
{
    struct run *const run = file->run;
    block->file = file;
    struct series *s = map_get(&run->series_by_key, series_key(tag, kind));
    if (!s) {
        s = xcalloc(1, sizeof *s);
        *s = (struct series){.run = run, .tag = tag, .plugin = plugin, .kind = kind};
        map_put(&run->series_by_key, series_key(tag, kind), s);
        VEC_PUSH(&run->series, s);
        m->series_of_kind[kind]++;
        run->unsorted = true;
    }
    series_add(s, block);
    model_touch(m, run);
}

void model_note_write(struct model *m, struct run *run, double now)
{
    /* A long pause is remembered for a while: one evaluation in an epoch is part of the rhythm. */
    if (run->writes_seen++)
        run->write_gap = fmax(run->write_gap * 0.98, now - run->written_at);
    run->written_at = now;
    model_touch(m, run);
}

void model_set_problem(struct model *m, const struct name *path, const struct name *cause)
{
    size_t kept = 0;
    VEC_EACH (i, &m->problems)
        if (m->problems.at[i].path != path)
            m->problems.at[kept++] = m->problems.at[i];
    m->problems.len = kept;
    if (cause)
        VEC_PUSH(&m->problems, (struct path_problem){path, cause});
    m->version++;
}

static int compare_assets(const struct asset *a, const struct asset *b)
{
    return a->run != b->run ? name_compare(a->run, b->run) : name_compare(a->path, b->path);
}

void model_set_asset(struct model *m, struct asset asset)
{
    size_t kept = 0;
    VEC_EACH (i, &m->assets) {
        if (m->assets.at[i].path == asset.path)
            m->assets_of_kind[m->assets.at[i].kind]--;
        else
            m->assets.at[kept++] = m->assets.at[i];
    }
    m->catalogue_version += kept < m->assets.len || asset.kind != ASSET_NONE;
    m->assets.len = kept;
    asset.revision = ++m->version;
    if (asset.kind == ASSET_NONE)
        return;
    m->assets_of_kind[asset.kind]++;
    VEC_PUSH(&m->assets, asset);
    for (; kept > 0 && compare_assets(&m->assets.at[kept - 1], &asset) > 0; kept--)
        m->assets.at[kept] = m->assets.at[kept - 1];
    m->assets.at[kept] = asset;
}

static int compare_series(const void *a, const void *b)
{
    const struct series *const x = *(const struct series *const *)a;
    const struct series *const y = *(const struct series *const *)b;
    return x->kind != y->kind ? ORDER(x->kind, y->kind) : name_compare(x->tag, y->tag);
}

static int compare_files(const void *a, const void *b)
{
    return name_compare((*(const struct log_file *const *)a)->path, (*(const struct log_file *const *)b)->path);
}

static int compare_runs(const void *a, const void *b)
{
    return name_compare((*(const struct run *const *)a)->name, (*(const struct run *const *)b)->name);
}

static void order_series(struct run *run)
{
    /* Readers deliver tags in order, so the sort is usually not needed. */
    bool in_order = true;
    for (size_t i = 1; in_order && i < run->series.len; i++)
        in_order = compare_series(&run->series.at[i - 1], &run->series.at[i]) < 0;
    if (!in_order)
        VEC_SORT(&run->series, compare_series);
    size_t at = 0;
    for (size_t kind = 0; kind <= KIND_COUNT; kind++) {
        while (at < run->series.len && run->series.at[at]->kind < kind)
            at++;
        run->kind_start[kind] = at;
    }
}

static void settle_series(struct model *m, struct run *run)
{
    size_t kept = 0;
    VEC_EACH (i, &run->series) {
        struct series *const s = run->series.at[i];
        series_settle(s);
        if (s->all.len) {
            run->series.at[kept++] = s;
            continue;
        }
        map_put(&run->series_by_key, series_key(s->tag, s->kind), NULL);
        m->series_of_kind[s->kind]--;
        series_free(s);
        run->unsorted = true;
    }
    run->series.len = kept;
    if (run->unsorted) {
        order_series(run);
        m->catalogue_version++;
    }
    run->unsorted = false;
}

static void sum_up_series(struct run *run)
{
    run->has_steps = run->nonfinite = false;
    run->last_step = INT64_MIN;
    run->first_time = INFINITY;
    run->last_time = -INFINITY;
    run->densest = NULL;
    VEC_EACH (i, &run->series) {
        const struct series *const s = run->series.at[i];
        const struct block *const last = VEC_LAST(&s->all).block;
        run->first_time = fmin(run->first_time, s->all.at[0].block->earliest);
        run->last_time = fmax(run->last_time, last->latest);
        if (s->kind < KIND_HPARAMS) {
            run->has_steps = true;
            run->last_step = MAX(run->last_step, last->last_step);
        }
        if (s->kind == KIND_SCALAR) {
            run->nonfinite = run->nonfinite || s->stats.nonfinite;
            if (!run->densest || chain_count(&s->all) > chain_count(&run->densest->all))
                run->densest = s;
        }
    }
}

static double logging_interval(const struct run *run)
{
    /* Within one block, and so one file: the pause before a restart is not part of the rhythm. */
    const struct block *const last = run->densest ? VEC_LAST(&run->densest->all).block : NULL;
    return last && last->count > 1 ? fmax(0, (last->latest - last->earliest) / (last->count - 1)) : 0;
}

static void sum_up_files(struct run *run)
{
    double modified = 0;
    run->damaged = false;
    VEC_SORT(&run->files, compare_files);
    VEC_EACH (i, &run->files) {
        const struct log_file *const file = run->files.at[i];
        run->damaged = run->damaged || file->damage.len || file->error;
        modified = fmax(modified, file->modified);
    }
    /* Copying a log makes its file new and a wrong clock can put its events in the future, so the earlier counts. */
    run->updated = fmax(run->written_at, run->last_time > 0 ? fmin(modified, run->last_time) : modified);
}

static void free_run(struct run *run)
{
    VEC_EACH (i, &run->series)
        series_free(run->series.at[i]);
    VEC_EACH (i, &run->files)
        free_file(run->files.at[i]);
    VEC_FREE(&run->series);
    VEC_FREE(&run->files);
    map_free(&run->series_by_key);
    free(run);
}

static bool run_is_empty(const struct run *run)
{
    return run->files.len == 0;
}

static void order_runs(struct model *m)
{
    size_t kept = 0;
    VEC_EACH (i, &m->runs) {
        struct run *const run = m->runs.at[i];
        if (run_is_empty(run)) {
            map_put(&m->runs_by_name, map_key(run->name), NULL);
            free_run(run);
        } else {
            m->runs.at[kept++] = run;
        }
    }
    m->runs.len = kept;
    VEC_SORT(&m->runs, compare_runs);
    m->catalogue_version++;
    m->unsorted = false;
}

void model_settle(struct model *m)
{
    m->version += m->unsettled.len > 0;
    VEC_EACH (i, &m->unsettled) {
        struct run *const run = m->unsettled.at[i];
        settle_series(m, run);
        const bool was_nonfinite = run->nonfinite;
        sum_up_series(run);
        m->divergences += run->nonfinite && !was_nonfinite;
        run->logging_interval = logging_interval(run);
        sum_up_files(run);
        run->unsettled = false;
        m->unsorted = m->unsorted || run_is_empty(run);
    }
    m->unsettled.len = 0;
    if (m->unsorted)
        order_runs(m);
    if (m->linked_version != m->catalogue_version)
        run_relations_link(m);
    m->linked_version = m->catalogue_version;
}

void model_free(struct model *m)
{
    VEC_EACH (i, &m->runs)
        free_run(m->runs.at[i]);
    VEC_FREE(&m->runs);
    VEC_FREE(&m->problems);
    VEC_FREE(&m->assets);
    VEC_FREE(&m->unsettled);
    map_free(&m->runs_by_name);
    map_free_values(&m->colours);
    *m = (struct model){0};
}
