#include "model/jobs/by_place.h"

#include "base/limits.h"
#include "base/path.h"
#include "base/words.h"
#include "data/place.h"
#include "model/jobs/job_directory.h"

/* A directory, a logger's id, or the title of a job. */
struct place {
    source_list sources; /* whose job may be there */
    size_t beneath;      /* all the sources at or under it */
    bool is_marked;      /* a file shows that it is a job's directory */
};

struct atlas {
    struct map places, ids;
    struct map versions; /* by version_key */
    struct pairs *pairs;
};

static uint64_t key_of(struct bytes name)
{
    return hash_bytes(path_without_dot(name));
}

static bool is_version(struct bytes name)
{
    return bytes_starts(name, VERSION_FOLDER_PREFIX) && !bytes_has(name, "/");
}

/* For the folders of that name anywhere under the directory. */
static uint64_t version_key(struct bytes directory, struct bytes version)
{
    return hash_mix(key_of(directory), hash_bytes(version));
}

static struct place *obtain(struct map *places, uint64_t key)
{
    struct place *place = map_get(places, key);
    if (!place) {
        place = xcalloc(1, sizeof *place);
        map_put(places, key, place);
    }
    return place;
}

static void settle_at(struct place *place, struct job_source *s)
{
    if (!place->sources.len || VEC_LAST(&place->sources) != s)
        VEC_PUSH(&place->sources, s);
}

/* False at the top. */
static bool go_up(struct bytes *directory)
{
    const struct bytes parent = path_parent(*directory);
    const bool has_moved = !bytes_equal(parent, *directory);
    *directory = parent;
    return has_moved;
}

static void enter(struct atlas *a, struct job_source *s)
{
    const struct job_directory own = job_directory_of(s->set->own_name);
    bool has_marked = false;
    s->job_directory = own.directory;
    /* A logger that has yet to write a curve has nothing else to be known by. */
    const bool is_in_job_directory = !own.may_be_project || (!s->has_curves && !s->has_ended);
    struct bytes directory = name_bytes(s->set->own_name);
    const struct bytes leaf = path_leaf(directory);
    bool is_own = true;
    bool is_within_own = true;
    do {
        struct place *const place = obtain(&a->places, key_of(directory));
        const bool is_job_directory = bytes_equal(directory, own.directory);
        place->beneath++;
        if (is_own || (place->is_marked && !has_marked) ||
            (is_in_job_directory && (own.may_be_project ? is_job_directory : is_within_own)))
            settle_at(place, s);
        if (is_version(leaf))
            settle_at(obtain(&a->versions, version_key(directory, leaf)), s);
        has_marked = has_marked || place->is_marked;
        is_within_own = is_within_own && !is_job_directory;
        is_own = false;
    } while (go_up(&directory));
    if (s->title)
        settle_at(obtain(&a->ids, key_of(name_bytes(s->title))), s);
    if (logger_id_of(s->set).len)
        settle_at(obtain(&a->ids, key_of(logger_id_of(s->set))), s);
}

/* Returns whether nothing there is another job's. Only in a marked directory is a later try taken for one. */
static bool pair_all(const struct place *place, struct pairs *pairs)
{
    const source_list *const all = &place->sources;
    bool is_one_job = all->len <= LIMIT_JOB_SOURCES && (place->is_marked || all->len == place->beneath);
    for (size_t i = 0; all->len <= LIMIT_JOB_SOURCES && i < all->len; i++) {
        for (size_t j = 0; j < i; j++) {
            const bool compete = pairs_obtain(pairs, all->at[j], all->at[i])->verdict.compete;
            is_one_job = is_one_job && (place->is_marked ? !compete : !(all->at[j]->kinds & all->at[i]->kinds));
        }
    }
    return is_one_job;
}

static void pair_within(const struct place *directory, struct pairs *pairs)
{
    if (!pair_all(directory, pairs))
        return;
    VEC_EACH (i, &directory->sources) {
        for (size_t j = 0; j < i; j++) {
            struct pair *const pair = pairs_find(pairs, directory->sources.at[j], directory->sources.at[i]);
            pair->share_directory = true;
            pair->is_marked = pair->is_marked || directory->is_marked;
        }
    }
}

/* A name of one word matches too easily, so the file's own path must not contradict what comes before it. */
static bool is_confirmed(const struct place *place, struct bytes output, struct bytes ending)
{
    if (ending.len == output.len || bytes_has(ending, "/"))
        return true;
    const struct bytes parent = path_leaf(path_parent(output));
    const struct bytes both = bytes_at(parent.data, parent.len + 1 + ending.len);
    const struct log_file *const file = place->sources.at[0]->set->files.at[0];
    const struct bytes path = host_own_path(file->host, name_bytes(file->path));
    const struct bytes from_top = path_without_dot(path);
    return memmem(path.data, path.len, both.data, both.len) ||
           (from_top.len >= ending.len && bytes_equal(bytes_at(from_top.data, ending.len), ending));
}

static const struct place *inhabited(const struct atlas *a, struct bytes name)
{
    const struct place *const place = map_get(&a->places, key_of(name));
    return place && place->sources.len ? place : NULL;
}

/* The job's working directory is not known. It is tried as each one above the source, and then as one above the PATH.
 */
static const struct place *find_directory(const struct atlas *a, const struct job_source *s, struct bytes output)
{
    const struct place *found = NULL;
    struct buffer path = {0};
    for (struct bytes above = name_bytes(s->set->own_name); !found && !bytes_starts(output, "/") && go_up(&above);) {
        buffer_truncate(&path, 0);
        buffer_add(&path, above);
        buffer_puts(&path, "/");
        buffer_add(&path, output);
        found = inhabited(a, buffer_bytes(&path));
    }
    buffer_free(&path);
    for (struct bytes ending = output; !found && ending.len; bytes_cut(&ending, '/')) {
        found = inhabited(a, ending);
        found = found && is_confirmed(found, output, ending) ? found : NULL;
    }
    return found;
}

static const struct place *find_place(const struct atlas *a, const struct job_source *s, struct bytes output)
{
    const struct place *found = map_get(&a->ids, key_of(output));
    for (struct bytes rest = output; !found && rest.len;)
        found = map_get(&a->ids, key_of(bytes_after_last(bytes_cut(&rest, '/'), '-')));
    found = found ? found : find_directory(a, s, output);
    /* A log's run is named after it, or after its directory. */
    const struct bytes extension = path_extension(output);
    if (found || !word_is_in(extension, "log txt csv json jsonl tsv"))
        return found;
    found = find_directory(a, s, bytes_at(output.data, output.len - extension.len - 1));
    return found || !path_folder(output).len ? found : find_directory(a, s, path_parent(output));
}

static bool has_competitor(const struct place *place, const struct job_source *s, const struct pairs *pairs)
{
    VEC_EACH (i, &place->sources)
        if (place->sources.at[i] != s && pairs_find(pairs, s, place->sources.at[i])->verdict.compete)
            return true;
    return false;
}

static void pair_with_named(const struct atlas *a, struct job_source *s, const struct place *place)
{
    for (size_t i = 0; place && place->sources.len <= LIMIT_JOB_SOURCES && i < place->sources.len; i++) {
        struct job_source *const other = place->sources.at[i];
        if (other == s || has_competitor(place, other, a->pairs))
            continue;
        struct pair *const pair = pairs_obtain(a->pairs, s, other);
        pair->names[pair->sources[1] == s] = true;
    }
}

/* Every logger has a version_0, so only the nearest ones count, and of those only the ones whose times fit. */
static void pair_with_version(const struct atlas *a, struct job_source *s, struct bytes version)
{
    struct bytes directory = name_bytes(s->set->own_name);
    const struct place *nearest = NULL;
    while (!(nearest = map_get(&a->versions, version_key(directory, version))) && go_up(&directory))
        continue;
    struct place fitting = {0};
    for (size_t i = 0; nearest && nearest->sources.len <= LIMIT_JOB_SOURCES && i < nearest->sources.len; i++) {
        struct job_source *const other = nearest->sources.at[i];
        const struct pair *const pair = other != s ? pairs_obtain(a->pairs, s, other) : NULL;
        if (pair && !pair->verdict.is_late && !pair->verdict.are_apart)
            VEC_PUSH(&fitting.sources, other);
    }
    pair_all(&fitting, a->pairs);
    pair_with_named(a, s, &fitting);
    VEC_FREE(&fitting.sources);
}

static void pair_with_output(const struct atlas *a, struct job_source *s, struct bytes output)
{
    if (is_version(output))
        pair_with_version(a, s, output);
    else
        pair_with_named(a, s, find_place(a, s, output));
}

static void free_places(struct map *places)
{
    size_t cursor = 0;
    for (struct place *place; (place = map_next(places, &cursor));)
        VEC_FREE(&place->sources);
    map_free_values(places);
}

void pair_by_place(const source_list *sources, struct pairs *out)
{
    struct atlas a = {.pairs = out};
    VEC_EACH (i, sources)
        if (sources->at[i]->marked)
            obtain(&a.places, key_of(name_bytes(sources->at[i]->marked)))->is_marked = true;
    VEC_EACH (i, sources)
        if (sources->at[i]->set->makes_run)
            enter(&a, sources->at[i]);
    size_t cursor = 0;
    for (const struct place *place; (place = map_next(&a.places, &cursor));)
        pair_within(place, out);
    cursor = 0;
    for (const struct place *id; (id = map_next(&a.ids, &cursor));)
        pair_all(id, out);
    VEC_EACH (i, sources)
        VEC_EACH (j, &sources->at[i]->outputs)
            pair_with_output(&a, sources->at[i], name_bytes(sources->at[i]->outputs.at[j]));
    free_places(&a.places);
    free_places(&a.ids);
    free_places(&a.versions);
}

bool source_names_neighbour_of(const struct job_source *s, const struct job_source *other)
{
    bool names_neighbour = false;
    for (size_t i = 0; path_folder(other->job_directory).len && i < s->outputs.len; i++) {
        const struct bytes output = name_bytes(s->outputs.at[i]);
        if (bytes_equal(path_leaf(output), path_leaf(other->job_directory)))
            return false;
        names_neighbour = names_neighbour ||
                          bytes_equal(path_leaf(path_parent(output)), path_leaf(path_parent(other->job_directory)));
    }
    return names_neighbour;
}
