#include "model/homes.h"

static void keep(struct map *best, const struct name *key, const struct name *offered, bool wants_last)
{
    const struct name *const held = map_get(best, map_key(key));
    if (!held || (name_compare(offered, held) > 0) == wants_last)
        map_put_const(best, map_key(key), offered);
}

/* Maps each directory to the last, by name, of those at or under it that hold event files. */
static void find_events(const struct model *m, struct map *beneath)
{
    VEC_EACH (i, &m->runs) {
        const struct name *noted = NULL;
        VEC_EACH (j, &m->runs.at[i]->files) {
            const struct log_file *const file = m->runs.at[i]->files.at[j];
            if (file->facts.standing != STANDING_EVENTS || file->directory == noted)
                continue;
            noted = file->directory;
            keep(beneath, name_of("."), noted, true);
            for (size_t len = 1; len <= noted->len; len++)
                if (len == noted->len || noted->text[len] == '/')
                    keep(beneath, name_find(bytes_at(noted->text, len)), noted, true);
        }
    }
}

void homes_choose(const struct model *m, const struct name **homes)
{
    struct map first_with_identity = {0};
    struct map events_beneath = {0};
    bool wants_events = false;
    VEC_EACH (i, &m->movable) {
        if (m->movable.at[i]->identity)
            keep(&first_with_identity, m->movable.at[i]->identity, m->movable.at[i]->directory, false);
        wants_events = wants_events || m->movable.at[i]->traits.joins_events_beneath;
    }
    if (wants_events)
        find_events(m, &events_beneath);
    VEC_EACH (i, &m->movable) {
        const struct log_file *const file = m->movable.at[i];
        homes[i] = file->identity ? map_get(&first_with_identity, map_key(file->identity))
                                  : map_get(&events_beneath, map_key(file->directory));
        homes[i] = homes[i] ? homes[i] : file->directory;
    }
    map_free(&first_with_identity);
    map_free(&events_beneath);
}
