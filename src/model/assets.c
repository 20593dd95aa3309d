/* The model's sorted list of files that are not logs. A directory may hold 100,000, so changes are merged in together.
 */
#include "model/model.h"

void model_set_asset(struct model *m, struct asset asset)
{
    if (asset.kind == ASSET_NONE && !map_get(&m->asset_paths, map_key(asset.path)))
        return;
    map_put(&m->asset_paths, map_key(asset.path), asset.kind == ASSET_NONE ? NULL : m);
    asset.revision = ++m->version;
    VEC_PUSH(&m->asset_news, asset);
}

static int compare_assets(const void *first, const void *second)
{
    const struct asset *const a = first;
    const struct asset *const b = second;
    return a->run != b->run ? name_compare(a->run, b->run) : name_compare(a->path, b->path);
}

/* Keeps of the news only the last for each path, unless that removes it; and of the list only what has no news. */
static void drop_outdated(struct model *m)
{
    struct map latest = {0};
    size_t kept = 0;
    VEC_EACH (i, &m->asset_news)
        map_put(&latest, map_key(m->asset_news.at[i].path), &m->asset_news.at[i]);
    VEC_EACH (i, &m->assets) {
        if (map_get(&latest, map_key(m->assets.at[i].path)))
            m->assets_of_kind[m->assets.at[i].kind]--;
        else
            m->assets.at[kept++] = m->assets.at[i];
    }
    m->assets.len = kept;
    kept = 0;
    VEC_EACH (i, &m->asset_news) {
        const struct asset *const news = &m->asset_news.at[i];
        if (news->kind != ASSET_NONE && map_get(&latest, map_key(news->path)) == news)
            m->asset_news.at[kept++] = *news;
    }
    m->asset_news.len = kept;
    map_free(&latest);
}

/* How many of the first `count` come before the asset. */
static size_t place_for(const struct asset *assets, size_t count, const struct asset *asset)
{
    size_t low = 0;
    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        if (compare_assets(&assets[middle], asset) < 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

void model_settle_assets(struct model *m)
{
    if (!m->asset_news.len)
        return;
    drop_outdated(m);
    VEC_SORT(&m->asset_news, compare_assets);
    VEC_RESERVE(&m->assets, m->assets.len + m->asset_news.len);
    size_t unmoved = m->assets.len;
    m->assets.len += m->asset_news.len;
    while (m->asset_news.len) {
        const struct asset *const news = &m->asset_news.at[--m->asset_news.len];
        const size_t at = place_for(m->assets.at, unmoved, news);
        memmove(m->assets.at + at + m->asset_news.len + 1, m->assets.at + at, (unmoved - at) * sizeof *news);
        m->assets.at[at + m->asset_news.len] = *news;
        m->assets_of_kind[news->kind]++;
        unmoved = at;
    }
    m->catalogue_version++;
}
