#include "report/graph/checkpoints.h"

#include "base/path.h"
#include "load/fetch/checkpoint_order.h"

static bool has_weights(const struct asset *a)
{
    return asset_is_checkpoint(a) || asset_holds_weights(a);
}

static const struct listed_checkpoint *listed_as(const struct checkpoint_cursor *c, const struct asset *a)
{
    return map_get(&c->listed, map_key(a->path));
}

static bool is_later(const struct checkpoint_cursor *c, const struct asset *a, const struct asset *b)
{
    return checkpoints_compare_progress(listed_as(c, a), listed_as(c, b)) > 0;
}

static bool is_in_sequence(const struct asset *a)
{
    return asset_is_checkpoint(a) && !checkpoint_is_locatable(a);
}

/* A trainer such as HuggingFace's gives each checkpoint a numbered directory, and those together are one run's. */
static void find_latest(const struct report *r, struct checkpoint_cursor *c)
{
    checkpoints_list(&c->all, &r->model, has_weights);
    VEC_EACH (i, &c->all) {
        const struct listed_checkpoint *const one = &c->all.at[i];
        const struct listed_checkpoint *const best = map_get(&c->latest, map_key(one->group));
        map_put_const(&c->listed, map_key(one->asset.path), one);
        if (r->load.path_count == 1 && is_in_sequence(&one->asset) &&
            regex_matches(r->request->run.regex, name_bytes(one->asset.run)) &&
            (!best || checkpoints_compare_progress(one, best) > 0))
            map_put_const(&c->latest, map_key(one->group), one);
    }
}

/* The parts that were saved at one step may lie in several directories. */
static bool is_superseded(const struct checkpoint_cursor *c, const struct asset *a)
{
    const struct listed_checkpoint *const own = is_in_sequence(a) ? listed_as(c, a) : NULL;
    const struct listed_checkpoint *const latest = own ? map_get(&c->latest, map_key(own->group)) : NULL;
    return latest && latest->asset.run != a->run && !(latest->has_step && own->has_step && latest->step == own->step);
}

/* Advances past the assets of one run, and returns the path by which to open its checkpoint, or NULL. */
static char *take_run(const struct report *r, struct checkpoint_cursor *c, size_t *checkpoints)
{
    const struct asset *chosen = &r->model.assets.at[c->next];
    c->run = chosen->run;
    size_t models = 0;
    *checkpoints = 0;
    for (; c->next < r->model.assets.len && r->model.assets.at[c->next].run == c->run; c->next++) {
        const struct asset *const a = &r->model.assets.at[c->next];
        if (asset_is_checkpoint(a) && (!(*checkpoints)++ || is_later(c, a, chosen)))
            chosen = a;
        if (asset_holds_weights(a) && !*checkpoints && (!models++ || weights_compare_age(a, chosen) > 0))
            chosen = a;
    }
    *checkpoints = *checkpoints ? *checkpoints : models;
    if (is_superseded(c, chosen))
        return NULL;
    const char *const path = chosen->path->text;
    const struct bytes folder = path_folder(bytes_of(path));
    const bool asks_directory =
        *checkpoints > 1 && folder.len && !asset_holds_weights(chosen) && checkpoint_is_locatable(chosen);
    return asks_directory ? xformat("%.*s", (int)folder.len, path) : xstrdup(path);
}

static bool is_skipped(const struct checkpoint_cursor *c, struct bytes name)
{
    return c->skipped && map_get(c->skipped, map_key(name_find(name)));
}

/* A SavedModel's variables are a run of their own, but are read as the model's. */
static bool open_once(struct checkpoint_cursor *c, const char *index)
{
    const struct name *const name = name_of(bytes_starts(bytes_of(index), "./") ? index + 2 : index);
    struct error err;
    if (map_get(&c->seen, map_key(name)) || is_skipped(c, checkpoint_prefix(index)))
        return false;
    map_put_const(&c->seen, map_key(name), name);
    const bool usable = checkpoint_open(&c->weights, index, &err);
    if (err.text[0])
        complain("%s", err.text);
    c->file = name_of(index);
    c->read += usable;
    c->damaged += usable && err.text[0];
    c->failed += !usable;
    return usable;
}

static bool open_next(const struct report *r, struct checkpoint_cursor *c)
{
    size_t checkpoints;
    struct error note = {0};
    char *const path = take_run(r, c, &checkpoints);
    const bool wanted =
        path && regex_matches(r->request->run.regex, name_bytes(c->run)) && !is_skipped(c, name_bytes(c->run));
    char *const index = wanted ? checkpoint_locate(path, &note) : NULL;
    if (note.text[0])
        complain("%s%s%s", note.text, index ? "; using " : "", index ? index : "");
    c->failed += !index && note.text[0];
    const bool usable = index && open_once(c, index);
    if (usable && checkpoints > 1 && !note.text[0])
        complain("using %s, the latest of %zu checkpoints", c->weights.prefix, checkpoints);
    free(index);
    free(path);
    return usable;
}

bool report_next_checkpoint(const struct report *r, struct checkpoint_cursor *c)
{
    if (!c->next)
        find_latest(r, c);
    for (weights_free(&c->weights); c->next < r->model.assets.len; weights_free(&c->weights))
        if (open_next(r, c))
            return true;
    map_free(&c->seen);
    map_free(&c->latest);
    map_free(&c->listed);
    VEC_FREE(&c->all);
    return false;
}
