/* The model's sorted list of files that are not logs. A directory may hold 100,000, so changes are merged in together.
 */
#include "model/model_edit.h"

void model_set_asset(struct model *m, struct asset asset)
{
    if (asset.kind == ASSET_NONE && !map_get(&m->asset_paths, map_key(asset.path)))
        return;
    map_put(&m->asset_paths, map_key(asset.path), asset.kind == ASSET_NONE ? NULL : m);
    asset.revision = ++m->version;
    VEC_PUSH(&m->asset_changes, asset);
}

static int compare_assets(const void *first, const void *second)
{
    const struct asset *const a = first;
    const struct asset *const b = second;
    return a->run != b->run ? name_compare(a->run, b->run) : name_compare(a->path, b->path);
}

/* Keeps only the last pending update for each path, unless it is a removal, and drops each asset that has an update. */
static void drop_outdated(struct model *m)
{
    struct map latest = {0};
    size_t kept = 0;
    VEC_EACH (i, &m->asset_changes)
        map_put(&latest, map_key(m->asset_changes.at[i].path), &m->asset_changes.at[i]);
    VEC_EACH (i, &m->assets) {
        if (map_get(&latest, map_key(m->assets.at[i].path)))
            m->assets_of_kind[m->assets.at[i].kind]--;
        else
            m->assets.at[kept++] = m->assets.at[i];
    }
    m->assets.len = kept;
    kept = 0;
    VEC_EACH (i, &m->asset_changes) {
        const struct asset *const change = &m->asset_changes.at[i];
        if (change->kind != ASSET_NONE && map_get(&latest, map_key(change->path)) == change)
            m->asset_changes.at[kept++] = *change;
    }
    m->asset_changes.len = kept;
    map_free(&latest);
}

void model_settle_assets(struct model *m)
{
    if (!m->asset_changes.len)
        return;
    drop_outdated(m);
    const size_t sorted = m->assets.len;
    VEC_EACH (i, &m->asset_changes) {
        VEC_PUSH(&m->assets, m->asset_changes.at[i]);
        m->assets_of_kind[m->asset_changes.at[i].kind]++;
    }
    m->asset_changes.len = 0;
    vec_merge_tail(m->assets.at, sorted, m->assets.len, sizeof *m->assets.at, compare_assets);
    m->catalogue_version++;
}
