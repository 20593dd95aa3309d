#include "model/placement.h"

#include "base/hash.h"
#include "base/path.h"
#include "model/file_set.h"

/* Where the logs are. Each map's values point to a struct log_file. */
struct log_index {
    struct map beneath;      /* a directory -> the highest-priority log at or under it */
    struct map beside;       /* a folder -> a table in it, or `several` if its tables are several runs */
    struct map with_project; /* an identity and a parent directory -> an attempt whose project is known */
    struct map first_try;    /* an identity and a project -> the first attempt by name */
};

static const struct log_file several;

/* Of a place on the file's host. */
static uint64_t key_of(const struct log_file *file, struct bytes place)
{
    return hash_mix(map_key(file->host), hash_bytes(place));
}

static uint64_t folder_key(const struct log_file *file)
{
    return key_of(file, path_folder(name_bytes(file->path)));
}

/* Keeps the log of the highest-priority source. Within a source, the last directory by name is the latest attempt. */
static void offer_beneath(struct log_index *index, struct bytes directory, const struct log_file *file)
{
    const struct log_file *const held = map_get(&index->beneath, key_of(file, directory));
    if (!held || (file->facts.source != held->facts.source ? file->facts.source < held->facts.source
                                                           : name_compare(file->directory, held->directory) > 0))
        map_put_const(&index->beneath, key_of(file, directory), file);
}

static void index_log(struct log_index *index, const struct log_file *file, bool with_beneath)
{
    const struct name *const directory = file->directory;
    const bool is_table = file->facts.source == SOURCE_JSON || file->facts.source == SOURCE_CSV;
    if (file->facts.has_parts || (is_table && !file->is_part)) {
        const struct log_file *const held = map_get(&index->beside, folder_key(file));
        const bool is_one_run =
            !held || held->directory == directory || (held->identity && held->identity == file->identity);
        map_put_const(&index->beside, folder_key(file), is_one_run ? file : &several);
    }
    with_beneath = with_beneath && file->facts.source;
    if (with_beneath)
        offer_beneath(index, bytes_of("."), file);
    for (size_t len = 1; with_beneath && len <= directory->len; len++)
        if (len == directory->len || directory->text[len] == '/')
            offer_beneath(index, bytes_at(directory->text, len), file);
}

static uint64_t neighbour_key(const struct log_file *file)
{
    return hash_mix(map_key(file->identity), key_of(file, path_parent(name_bytes(file->directory))));
}

/* An attempt that has written nothing yet has no project, so it uses that of an attempt in a sibling directory. */
static uint64_t run_key(const struct log_index *index, const struct log_file *file)
{
    const struct log_file *const known =
        file->facts.project ? file : map_get(&index->with_project, neighbour_key(file));
    return hash_mix(key_of(file, name_bytes(file->identity)), map_key(known ? known->facts.project : NULL));
}

static void keep_first(struct map *map, uint64_t key, const struct log_file *file)
{
    const struct log_file *const held = map_get(map, key);
    if (!held || name_compare(file->directory, held->directory) < 0)
        map_put_const(map, key, file);
}

static void index_files(struct log_index *index, const struct model *m)
{
    bool with_beneath = false;
    VEC_EACH (i, &m->movable) {
        const struct log_file *const file = m->movable.at[i];
        with_beneath = with_beneath || file->traits.placement == PLACE_EVENTS_BENEATH ||
                       file->traits.placement == PLACE_LOG_BENEATH;
        if (file->identity && file->facts.project)
            keep_first(&index->with_project, neighbour_key(file), file);
    }
    VEC_EACH (i, &m->movable)
        if (m->movable.at[i]->identity)
            keep_first(&index->first_try, run_key(index, m->movable.at[i]), m->movable.at[i]);
    size_t cursor = 0;
    for (const struct file_set *set; (set = map_next(&m->sets_by_name, &cursor));)
        VEC_EACH (i, &set->files)
            if (set->files.at[i]->facts.source || set->files.at[i]->facts.has_parts)
                index_log(index, set->files.at[i], with_beneath);
}

static const struct name *run_name_for(const struct log_index *index, const struct log_file *file)
{
    if (file->identity)
        return ((const struct log_file *)map_get(&index->first_try, run_key(index, file)))->directory;
    const struct log_file *const log = file->traits.placement == PLACE_LOG_BESIDE
                                           ? map_get(&index->beside, folder_key(file))
                                           : map_get(&index->beneath, key_of(file, name_bytes(file->directory)));
    if (!log || log == &several ||
        (file->traits.placement == PLACE_EVENTS_BENEATH && log->facts.source != SOURCE_EVENTS))
        return file->directory;
    return log->identity ? run_name_for(index, log) : log->directory;
}

/* Hyperparameters stay with the run of their own directory, if there is one. */
static bool has_own_run(const struct model *m, const struct log_file *file)
{
    const struct file_set *const set = map_get(&m->sets_by_name, map_key(host_full_run(file->host, file->directory)));
    for (size_t i = 0; set && file->traits.role == ROLE_SIDECAR && i < set->files.len; i++)
        if (set->files.at[i]->facts.source)
            return true;
    return false;
}

void placement_choose(const struct model *m, const struct name **run_names)
{
    struct log_index index = {0};
    bool is_indexed = false;
    VEC_EACH (i, &m->movable) {
        const struct log_file *const file = m->movable.at[i];
        const bool stays = has_own_run(m, file);
        if (!stays && !is_indexed)
            index_files(&index, m);
        is_indexed = is_indexed || !stays;
        run_names[i] = stays ? file->directory : run_name_for(&index, file);
    }
    map_free(&index.beneath);
    map_free(&index.beside);
    map_free(&index.with_project);
    map_free(&index.first_try);
}
