#include "model/jobs/owners.h"

#include "base/path.h"
#include "data/place.h"
#include "model/jobs/job_directory.h"
#include "model/jobs/job_source.h"

/* Each maps the hash of a text to a run, or to `several`. */
struct claims {
    struct map beneath; /* a directory -> the run with sources at or under it */
    struct map own;     /* a source's name, or the directory that one of its files marks as its job's */
    struct map job_directories;
    struct map outputs; /* the last two parts of where it says that it writes */
    struct map ids, leaves;
};

static const struct run several;

static void claim(struct map *map, struct bytes text, const struct run *run)
{
    const struct run *const held = map_get(map, hash_bytes(text));
    if (text.len)
        map_put_const(map, hash_bytes(text), !held || held == run ? run : &several);
}

static const struct run *claimant(const struct map *map, struct bytes text)
{
    return map_get(map, hash_bytes(text));
}

static struct bytes last_two_parts(struct bytes path)
{
    return path_folder(path).len ? bytes_from(path, path_folder(path_parent(path)).len) : path;
}

static void add_claims(struct claims *c, const struct run *run, const struct file_set *set)
{
    const struct job_source *const s = set->source;
    const struct bytes own = job_directory_of(set->own_name).directory;
    VEC_EACH (i, &s->outputs)
        claim(&c->outputs, last_two_parts(name_bytes(s->outputs.at[i])), run);
    claim(&c->own, name_bytes(set->own_name), run);
    claim(&c->own, s->marked ? name_bytes(s->marked) : bytes_of(""), run);
    if (set_is_auxiliary(set))
        return;
    claim(&c->job_directories, own, run);
    claim(&c->ids, logger_id_of(set), run);
    claim(&c->leaves, path_leaf(own), run);
    claim(&c->leaves, run->facts.title ? name_bytes(run->facts.title) : bytes_of(""), run);
    for (struct bytes directory = name_bytes(set->own_name), below = {0}; !bytes_equal(directory, below);
         below = directory, directory = path_parent(directory))
        claim(&c->beneath, directory, run);
}

/* `is_near` if only folders for checkpoints lie between the directory and the asset. */
static const struct run *owner_at(const struct claims *c, struct bytes directory, bool is_near)
{
    const struct run *const beneath = claimant(&c->beneath, directory);
    const struct run *found = claimant(&c->own, directory);
    if (found && (is_near || beneath == found))
        return found;
    if (beneath && (is_near || claimant(&c->job_directories, directory)))
        return beneath;
    found = claimant(&c->ids, path_leaf(directory));
    found = found ? found : claimant(&c->outputs, last_two_parts(directory));
    /* As in checkpoints/NAME beside logs/NAME. */
    if (!found && place_is_for_checkpoints(path_leaf(path_parent(directory))))
        found = claimant(&c->leaves, path_leaf(directory));
    return found ? found : beneath ? &several : NULL;
}

static const struct name *owner_of(const struct claims *c, struct bytes directory)
{
    bool is_near = true;
    for (struct bytes below = {0}; !bytes_equal(directory, below);
         below = directory, directory = path_parent(directory)) {
        const struct run *const found = owner_at(c, directory, is_near);
        if (found)
            return found->name;
        is_near = is_near && place_is_for_checkpoints(path_leaf(directory));
    }
    return NULL;
}

static void assign_on(struct model *m, const struct host *host)
{
    struct claims c = {0};
    VEC_EACH (i, &m->runs)
        VEC_EACH (j, &m->runs.at[i]->sources)
            if (m->runs.at[i]->sources.at[j]->host == host)
                add_claims(&c, m->runs.at[i], m->runs.at[i]->sources.at[j]);
    VEC_EACH (i, &m->assets) {
        struct asset *const a = &m->assets.at[i];
        if (a->host == host)
            a->owner = i && a[-1].run == a->run ? a[-1].owner : owner_of(&c, host_own_run(host, name_bytes(a->run)));
    }
    struct map *const maps[] = {&c.beneath, &c.own, &c.job_directories, &c.outputs, &c.ids, &c.leaves};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
}

void owners_assign(struct model *m)
{
    for (size_t i = 0; m->assets.len && i < m->hosts.len; i++)
        assign_on(m, m->hosts.at[i]);
}
