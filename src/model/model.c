#include "model/model.h"

#include "base/path.h"
#include "model/computed_series.h"
#include "model/defined/defined.h"
#include "model/file_set.h"
#include "model/findings/findings.h"
#include "model/jobs/job_source.h"
#include "model/jobs/jobs.h"
#include "model/jobs/owners.h"
#include "model/log_pace.h"
#include "model/metric_index.h"
#include "model/model_edit.h"
#include "model/placement.h"
#include "model/run.h"
#include "model/run_process.h"
#include "model/run_relations.h"

#include <math.h>
#include <stdio.h>

const struct run *model_run(const struct model *m, const struct name *name)
{
    return map_get(&m->runs_by_name, map_key(name));
}

const struct run *model_job(const struct model *m, const struct name *name)
{
    const struct file_set *const set = map_get(&m->sets_by_name, map_key(name));
    return model_run(m, set && set->membership.job ? set->membership.job : name);
}

static struct host *find_host(const struct model *m, const struct name *name)
{
    VEC_EACH (i, &m->hosts)
        if (m->hosts.at[i]->name == name)
            return m->hosts.at[i];
    return NULL;
}

const struct host *model_host(const struct model *m, const struct name *name)
{
    return find_host(m, name);
}

struct host *model_obtain_host(struct model *m, const struct name *name)
{
    struct host *host = find_host(m, name);
    if (!host) {
        host = xmalloc(sizeof *host);
        *host = (struct host){name, .jobs = jobs_create()};
        VEC_PUSH(&m->hosts, host);
    }
    return host;
}

struct entry_ref series_entry(const struct series *s, uint64_t index)
{
    return log_file_entry(s->all.at[chain_link_of(&s->all, index)].block->file, chain_point(&s->all, index));
}

bool model_has_other_sources(const struct model *m, enum log_source kind)
{
    size_t cursor = 0;
    for (const struct file_set *set; (set = map_next(&m->sets_by_name, &cursor));)
        if (set->source && ((set->source->kinds & ~SOURCE_BIT(kind)) || set->source->is_console))
            return true;
    return false;
}

static int compare_paths(const void *a, const void *b)
{
    return name_compare((*(const struct log_file *const *)a)->path, (*(const struct log_file *const *)b)->path);
}

void model_noted_files(const struct model *m, log_file_list *out)
{
    size_t cursor = 0;
    for (const struct file_set *set; (set = map_next(&m->sets_by_name, &cursor));)
        VEC_EACH (i, &set->files)
            if (log_file_note(set->files.at[i], 0))
                VEC_PUSH(out, set->files.at[i]);
    VEC_SORT(out, compare_paths);
}

static void touch_run(struct model *m, struct run *run)
{
    if (!run->unsettled)
        VEC_PUSH(&m->unsettled, run);
    run->unsettled = true;
}

static void touch_set(struct model *m, struct file_set *set)
{
    if (!set->unsettled)
        VEC_PUSH(&m->unsettled_sets, set);
    set->unsettled = true;
}

static void touch_file(struct model *m, const struct log_file *file)
{
    touch_set(m, file->set);
    if (file->run)
        touch_run(m, file->run);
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

void model_order_colours(struct model *m)
{
    map_free_values(&m->colours);
    VEC_EACH (i, &m->runs)
        m->runs.at[i]->colour = colour_for(m, m->runs.at[i]->name);
}

static struct run *obtain_run(struct model *m, const struct name *name)
{
    struct run *run = map_get(&m->runs_by_name, map_key(name));
    if (!run) {
        run = xcalloc(1, sizeof *run);
        run->name = name;
        run->model = m;
        run->metrics = metric_index_create();
        run->computed = computed_set_create();
        run->diagnosis = diagnosis_create();
        run->colour = colour_for(m, name);
        map_put(&m->runs_by_name, map_key(name), run);
        VEC_PUSH(&m->runs, run);
        m->unsorted = true;
    }
    return run;
}

/* Swaps in the last file; model_settle restores the order. */
static void remove_from(struct log_file **files, size_t *len, const struct log_file *file)
{
    size_t at = file->rank < *len && files[file->rank] == file ? file->rank : 0;
    while (files[at] != file)
        at++;
    files[at] = files[--*len];
}

/* `run` may be NULL. */
static void move_to_run(struct model *m, struct log_file *file, struct run *run)
{
    if (file->run == run)
        return;
    if (file->run) {
        remove_from(file->run->files.at, &file->run->files.len, file);
        file->run->relink = true;
        touch_run(m, file->run);
    }
    file->run = run;
    if (run) {
        VEC_PUSH(&run->files, file);
        run->relink = true;
        touch_run(m, run);
    }
}

static const struct name *run_name_of(const struct file_set *set)
{
    return set->membership.job ? set->membership.job : set->name;
}

static void join_set(struct model *m, struct log_file *file)
{
    const struct name *const given = host_full_run(file->host, file->run_name);
    const struct name *const name = m->naming.join ? m->naming.join(m->naming.context, given) : given;
    file->set = map_get(&m->sets_by_name, map_key(name));
    if (!file->set) {
        file->set = xmalloc(sizeof *file->set);
        *file->set = (struct file_set){name, file->host, name_intern(host_own_run(file->host, name_bytes(name)))};
        map_put(&m->sets_by_name, map_key(name), file->set);
    }
    VEC_PUSH(&file->set->files, file);
    move_to_run(m, file,
                file->facts.source && file->traits.role != ROLE_OUTSIDE ? obtain_run(m, run_name_of(file->set)) : NULL);
    touch_file(m, file);
}

static void leave_set(struct model *m, struct log_file *file)
{
    touch_file(m, file);
    remove_from(file->set->files.at, &file->set->files.len, file);
}

struct log_file *model_add_file(struct model *m, struct host *host, const struct log_origin *origin, double modified)
{
    struct log_file *const file = xmalloc(sizeof *file);
    *file = (struct log_file){.host = host,
                              .path = host_full_path(host, origin->path),
                              .directory = origin->directory,
                              .identity = origin->identity,
                              .is_part = origin->is_part,
                              .traits = origin->traits,
                              .format = origin->format,
                              .modified = modified,
                              .revision = m->version,
                              .run_name = origin->directory};
    log_file_empty(file);
    join_set(m, file);
    if (log_file_may_move(file))
        VEC_PUSH(&m->movable, file);
    m->files_changed = true;
    return file;
}

void model_empty_file(struct model *m, struct log_file *file)
{
    log_file_empty(file);
    file->revision = ++m->version;
    m->files_changed = true;
    if (file->run)
        file->run->relink = true;
    touch_file(m, file);
}

void model_remove_file(struct model *m, struct log_file *file)
{
    leave_set(m, file);
    move_to_run(m, file, NULL);
    if (log_file_may_move(file))
        remove_from(m->movable.at, &m->movable.len, file);
    m->files_changed = true;
    log_file_free(file);
}

void model_set_naming(struct model *m, struct run_naming naming)
{
    VEC(struct log_file *) files = {0};
    m->naming = naming;
    metric_index_free(m->metrics);
    m->metrics = metric_index_create();
    size_t cursor = 0;
    for (const struct file_set *set; (set = map_next(&m->sets_by_name, &cursor));)
        VEC_EACH (i, &set->files)
            VEC_PUSH(&files, set->files.at[i]);
    VEC_EACH (i, &files) {
        leave_set(m, files.at[i]);
        move_to_run(m, files.at[i], NULL);
        join_set(m, files.at[i]);
    }
    VEC_FREE(&files);
}

void model_add_block(struct model *m, struct log_file *file, struct series_block block)
{
    const bool is_young = log_file_add(file, block);
    /* Which hyperparameters have been replaced, and which tags are duplicates, is decided when the run is linked. */
    if ((is_young || block.kind == KIND_HPARAMS || block.kind == KIND_REPLACED) && file->run)
        file->run->relink = true;
    touch_file(m, file);
}

void model_set_status(struct model *m, struct log_file *file, const struct log_status *status)
{
    const struct log_facts *const facts = &status->facts;
    m->files_changed = m->files_changed || facts->source != file->facts.source ||
                       facts->project != file->facts.project || facts->has_parts != file->facts.has_parts;
    file->facts = *facts;
    file->modified = status->modified;
    file->size = status->size;
    file->error = status->error;
    file->notice = status->notice;
    touch_file(m, file);
}

void model_set_writer(struct model *m, struct log_file *file, const struct log_writer *writer)
{
    const bool is_news = !log_writers_agree(&file->writer, writer);
    file->writer = *writer;
    m->version++;
    if (is_news)
        touch_file(m, file);
    else if (m->keeps_samples && file->run && file->run->job.writer == &file->writer && run_sample_gpus(file->run))
        touch_run(m, file->run);
}

void model_note_write(struct log_file *file, double now)
{
    struct run *const run = file->run;
    log_note_write(file, now);
    if (!run)
        return;
    /* A long pause decays slowly, since it may be an evaluation that comes once in each epoch. */
    if (run->writes_seen++)
        run->write_gap = fmax(run->write_gap * 0.98, now - run->written_at);
    run->written_at = now;
}

void model_set_problem(struct model *m, struct path_problem problem)
{
    size_t kept = 0;
    VEC_EACH (i, &m->problems)
        if (m->problems.at[i].path != problem.path)
            m->problems.at[kept++] = m->problems.at[i];
    m->problems.len = kept;
    if (problem.cause)
        VEC_PUSH(&m->problems, problem);
    m->version++;
}

static int compare_runs(const void *a, const void *b)
{
    return name_compare((*(const struct run *const *)a)->name, (*(const struct run *const *)b)->name);
}

static bool run_is_empty(const struct run *run)
{
    return run->files.len == 0;
}

static void order_runs(struct model *m)
{
    const size_t were_sorted = m->sorted_runs;
    size_t kept = 0;
    VEC_EACH (i, &m->runs) {
        struct run *const run = m->runs.at[i];
        if (run_is_empty(run)) {
            map_put(&m->runs_by_name, map_key(run->name), NULL);
            run_free(run);
            m->sorted_runs -= i < were_sorted;
        } else {
            m->runs.at[kept++] = run;
        }
    }
    m->runs.len = kept;
    vec_merge_tail(m->runs.at, m->sorted_runs, kept, sizeof *m->runs.at, compare_runs);
    m->sorted_runs = kept;
    m->catalogue_version++;
    m->unsorted = false;
}

/* Files without scalars stay in the set's own run, whose hyperparameters the writers then share. */
static const struct name *name_for_writer(const struct file_set *set, uint32_t writer)
{
    char leaf[32];
    snprintf(leaf, sizeof leaf, "writer%u", writer + 1);
    char *const text = path_join(name_bytes(set->name), leaf);
    const struct name *const name = name_of(text);
    free(text);
    return name;
}

static void place_set(struct model *m, struct file_set *set)
{
    const bool split = m->naming.split && set->writers > 1;
    VEC_EACH (i, &set->files) {
        const uint32_t writer = set->writer_of.at[i];
        if (!set->makes_run && !set->membership.job) {
            move_to_run(m, set->files.at[i], NULL);
            continue;
        }
        struct run *const run =
            obtain_run(m, split && writer != NO_WRITER ? name_for_writer(set, writer) : run_name_of(set));
        move_to_run(m, set->files.at[i], run);
        if (!set->membership.position)
            run->writers = split ? writer != NO_WRITER : set->writers;
        run->relink = run->relink || set->has_moved;
        if (set->has_moved)
            touch_run(m, run);
    }
    set->unsettled = set->has_moved = false;
}

static void settle_sets(struct model *m)
{
    set_list rejoined = {0};
    size_t kept = 0;
    VEC_EACH (i, &m->unsettled_sets) {
        struct file_set *const set = m->unsettled_sets.at[i];
        if (set->files.len) {
            set->has_moved = file_set_arrange(set);
            jobs_note_change(set->host->jobs, set);
            m->unsettled_sets.at[kept++] = set;
        } else {
            jobs_note_removal(set->host->jobs, set);
            map_put(&m->sets_by_name, map_key(set->name), NULL);
            file_set_free(set);
        }
    }
    m->unsettled_sets.len = kept;
    bool has_new_outputs = false;
    VEC_EACH (i, &m->hosts)
        has_new_outputs = jobs_update(m->hosts.at[i]->jobs, m->naming.split, &rejoined) || has_new_outputs;
    m->catalogue_version += rejoined.len || (has_new_outputs && m->assets.len);
    VEC_EACH (i, &rejoined) {
        rejoined.at[i]->has_moved = true;
        touch_set(m, rejoined.at[i]);
    }
    VEC_EACH (i, &m->unsettled_sets)
        place_set(m, m->unsettled_sets.at[i]);
    m->unsettled_sets.len = 0;
    VEC_FREE(&rejoined);
}

static void move_files(struct model *m)
{
    const struct name **const run_names = xcalloc(m->movable.len, sizeof *run_names);
    placement_choose(m, run_names);
    VEC_EACH (i, &m->movable) {
        struct log_file *const file = m->movable.at[i];
        if (file->run_name != run_names[i]) {
            leave_set(m, file);
            file->run_name = run_names[i];
            join_set(m, file);
        }
    }
    free((void *)run_names);
}

void model_settle(struct model *m)
{
    m->metrics = m->metrics ? m->metrics : metric_index_create();
    model_settle_assets(m);
    if (m->files_changed && m->movable.len)
        move_files(m);
    m->files_changed = false;
    settle_sets(m);
    m->version += m->unsettled.len > 0;
    VEC_EACH (i, &m->unsettled) {
        struct run *const run = m->unsettled.at[i];
        run_settle(m, run);
        m->catalogue_version += run_relations_are_stale(run);
        m->unsorted = m->unsorted || run_is_empty(run);
    }
    m->unsettled.len = 0;
    if (m->unsorted)
        order_runs(m);
    const bool relinks = m->linked_version != m->catalogue_version;
    if (relinks) {
        run_relations_link(m);
        owners_assign(m);
    }
    defined_publish(m, relinks);
    m->linked_version = m->catalogue_version;
}

static void free_host(struct host *host)
{
    jobs_free(host->jobs);
    map_free(&host->files_by_number);
    VEC_FREE(&host->status.gpus);
    free(host);
}

void model_free(struct model *m)
{
    VEC_EACH (i, &m->runs)
        run_free(m->runs.at[i]);
    size_t cursor = 0;
    for (struct file_set *set; (set = map_next(&m->sets_by_name, &cursor));)
        file_set_free(set);
    map_free(&m->sets_by_name);
    VEC_EACH (i, &m->hosts)
        free_host(m->hosts.at[i]);
    VEC_FREE(&m->hosts);
    defined_free(m);
    metric_index_free(m->metrics);
    VEC_FREE(&m->unsettled_sets);
    VEC_FREE(&m->movable);
    VEC_FREE(&m->runs);
    VEC_FREE(&m->problems);
    VEC_FREE(&m->assets);
    VEC_FREE(&m->asset_changes);
    map_free(&m->asset_paths);
    VEC_FREE(&m->unsettled);
    map_free(&m->runs_by_name);
    map_free_values(&m->colours);
    *m = (struct model){0};
}
