#include "report/graph/saved_parts.h"

#include "base/path.h"
#include "base/words.h"
#include "load/fetch/checkpoint.h"
#include "load/fetch/checkpoint_order.h"
#include "load/fetch/graph_reader.h"

static const struct name *name_within(const struct name *run, struct bytes leaf)
{
    return name_is(run, ".") ? name_intern(leaf) : name_format("%s/%.*s", run->text, (int)leaf.len, leaf.data);
}

static uint64_t moment_of(const struct listed_checkpoint *c)
{
    if (c->has_step)
        return hash_mix(1, (uint64_t)c->step);
    int word = -1;
    for (struct bytes rest = path_leaf(name_bytes(c->asset.path)); word < 0 && rest.len;)
        word = word_position(word_next(&rest), "best last latest");
    return (uint64_t)word + 1;
}

/* TensorFlow writes a model's graph in many places. Unless there is a SavedModel, the best one stands for them all.
 * Returns whether that has the variables of the run's checkpoints. */
static bool add_logged_graph(saved_parts *out, const struct model *m, const graph_sources *sources)
{
    const struct graph_source *best = NULL;
    for (size_t i = 0; !best && !m->assets_of_kind[ASSET_SAVED_MODEL] && i < sources->len; i++)
        best = sources->at[i].origin == ORIGIN_GRAPH_FILE ? NULL : &sources->at[i];
    if (!best)
        return false;
    VEC_PUSH(out, (struct saved_part){name_of("graph"), best->ref.path, true, *best, checkpoint_elsewhere(m, sources)});
    graph_set set = {0};
    const bool has_variables = m->assets_of_kind[ASSET_CHECKPOINT] && graph_set_read(&set, best, &(struct error){0}) &&
                               set.at[0]->variable_count;
    graph_set_free(&set);
    return has_variables;
}

static bool is_model(const struct asset *a)
{
    const bool is_saved_models_own =
        checkpoint_is_locatable(a) && bytes_is(path_leaf(path_parent(name_bytes(a->path))), "variables");
    return a->kind == ASSET_SAVED_MODEL || a->kind == ASSET_GRAPH ||
           (a->kind == ASSET_CHECKPOINT && !is_saved_models_own);
}

static uint64_t sequence_of(const struct listed_checkpoint *c)
{
    return hash_mix(map_key(c->group), checkpoint_family(c->asset.path));
}

void saved_parts_list(saved_parts *out, const struct model *m)
{
    graph_sources sources = {0};
    listed_checkpoints all = {0};
    struct map graphs = {0}, latest = {0};
    graph_sources_list(m, &sources);
    checkpoints_list(&all, m, is_model);
    const bool covers_checkpoints = add_logged_graph(out, m, &sources);
    const bool covers_graphs = out->len || m->assets_of_kind[ASSET_SAVED_MODEL];
    VEC_EACH (i, &sources)
        map_put(&graphs, map_key(sources.at[i].ref.path), &sources.at[i]);
    VEC_EACH (i, &all)
        if (all.at[i].has_step)
            map_put(&latest, sequence_of(&all.at[i]), &all.at[i]);
    VEC_EACH (i, &all) {
        const struct listed_checkpoint *const c = &all.at[i];
        const struct listed_checkpoint *const last = c->has_step ? map_get(&latest, sequence_of(c)) : c;
        const struct graph_source *const graph = map_get(&graphs, map_key(c->asset.path));
        const bool is_covered = c->asset.kind != ASSET_SAVED_MODEL && checkpoint_is_locatable(&c->asset) &&
                                (graph ? covers_graphs : covers_checkpoints);
        if (c->step == last->step && !is_covered)
            VEC_PUSH(out,
                     (struct saved_part){name_within(c->asset.run, path_leaf(checkpoint_prefix(c->asset.path->text))),
                                         c->asset.path, graph != NULL, graph ? *graph : (struct graph_source){0},
                                         .moment = moment_of(c)});
    }
    map_free(&graphs);
    map_free(&latest);
    VEC_FREE(&all);
    VEC_FREE(&sources);
}

/* The surest first. */
enum likeness { SAME_NAME, SAME_BUT_FOR_STEP, SAME_DIRECTORY, SAME_KIND, LIKENESSES };

static uint64_t key_of(const struct saved_part *part, enum likeness likeness)
{
    const struct bytes name = name_bytes(part->name);
    const uint64_t keys[] = {[SAME_NAME] = hash_bytes(name),
                             [SAME_BUT_FOR_STEP] = part->moment ? checkpoint_family(part->name) : hash_bytes(name),
                             [SAME_DIRECTORY] = hash_stem(path_folder(name)),
                             [SAME_KIND] = 0};
    return hash_mix(keys[likeness], part->is_graph);
}

bool saved_parts_pair(saved_parts *const lists[SIDES])
{
    struct pairing p;
    offer_list offers = {0};
    size_t by_name = 0;
    pairing_init(&p, lists[SIDE_A]->len, lists[SIDE_B]->len);
    for (enum likeness likeness = SAME_NAME; likeness < LIKENESSES; likeness++) {
        EACH_SIDE (side)
            for (uint32_t i = 0; i < lists[side]->len; i++)
                pairing_offer(&p, &offers, (struct offer){key_of(&lists[side]->at[i], likeness), i, side});
        pairing_settle(&p, &offers, PAIR_UNIQUE, NULL, NULL);
        by_name = likeness == SAME_BUT_FOR_STEP ? p.made.len : by_name;
    }
    EACH_SIDE (side)
        VEC_EACH (i, lists[side])
            lists[side]->at[i].partner = p.partner[side][i] == UNPAIRED ? NULL : &lists[!side]->at[p.partner[side][i]];
    const bool are_alike = p.made.len > 1 || (by_name && lists[SIDE_A]->len + lists[SIDE_B]->len > 2);
    VEC_FREE(&offers);
    pairing_free(&p);
    return are_alike;
}

bool saved_part_is_of_another_time(const saved_parts *all, const struct saved_part *part)
{
    bool is_of_another = part->moment != 0;
    for (size_t i = 0; is_of_another && i < all->len; i++)
        is_of_another = !all->at[i].partner || all->at[i].moment != part->moment;
    return is_of_another;
}

bool saved_part_is_passed_over(const saved_parts *all, const struct saved_part *part, const struct name *used)
{
    const struct saved_part *own = all->at;
    while (own < all->at + all->len && own->path != used)
        own++;
    if (own == all->at + all->len || part == own || part->is_graph != own->is_graph)
        return false;
    return part->moment ? part->moment == own->moment : checkpoint_family(part->path) != checkpoint_family(used);
}
