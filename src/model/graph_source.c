#include "model/graph_source.h"

#include "base/human.h"
#include "base/path.h"

static const enum graph_origin of_series[KIND_COUNT] = {[KIND_GRAPH] = ORIGIN_LOGGED_GRAPH,
                                                        [KIND_META_GRAPH] = ORIGIN_LOGGED_META_GRAPH,
                                                        [KIND_TRACE] = ORIGIN_TRACE,
                                                        [KIND_KERAS_MODEL] = ORIGIN_KERAS_MODEL};
static const enum graph_origin of_asset[] = {
    [ASSET_SAVED_MODEL] = ORIGIN_SAVED_MODEL, [ASSET_META_GRAPH] = ORIGIN_META_FILE, [ASSET_GRAPH] = ORIGIN_GRAPH_FILE};

static enum graph_origin rank_of(const struct graph_source *s)
{
    return s->origin == ORIGIN_LOGGED_META_GRAPH ? ORIGIN_LOGGED_GRAPH : s->origin;
}

static int compare_sources(const void *a, const void *b)
{
    const struct graph_source *const x = a;
    const struct graph_source *const y = b;
    if (x->run != y->run)
        return name_compare(x->run, y->run);
    if (rank_of(x) != rank_of(y))
        return ORDER(rank_of(x), rank_of(y));
    /* Compare whole seconds: copying sets file times in any order, and then the step in the name is a better guide. */
    if (!x->tag && (int64_t)x->ref.wall_time != (int64_t)y->ref.wall_time)
        return ORDER(y->ref.wall_time, x->ref.wall_time);
    if (x->ref.path != y->ref.path)
        return name_compare(y->ref.path, x->ref.path);
    return ORDER(entry_pack(y->ref.place).natural, entry_pack(x->ref.place).natural);
}

static void add_logged(const struct run *run, graph_sources *out)
{
    for (size_t i = run->kind_start[KIND_GRAPH]; i < run->kind_start[KIND_KERAS_MODEL + 1]; i++) {
        const struct series *const s = run->series.at[i];
        for (uint64_t j = 0; j < series_count(s); j++)
            VEC_PUSH(out, (struct graph_source){run->name, s->tag, of_series[s->kind], series_entry(s, j)});
    }
}

void graph_sources_list(const struct model *m, graph_sources *out)
{
    out->len = 0;
    VEC_EACH (i, &m->runs)
        add_logged(m->runs.at[i], out);
    VEC_EACH (i, &m->assets) {
        const struct asset *const a = &m->assets.at[i];
        const struct entry_ref ref = {.path = a->path,
                                      .revision = a->revision,
                                      .wall_time = a->modified,
                                      .format = a->format,
                                      .host = a->host->name};
        if (a->kind <= ASSET_GRAPH)
            VEC_PUSH(out, (struct graph_source){a->run, NULL, of_asset[a->kind], ref});
    }
    VEC_SORT(out, compare_sources);
}

bool model_has_graphs(const struct model *m)
{
    size_t count = 0;
    for (size_t kind = KIND_GRAPH; kind <= KIND_KERAS_MODEL; kind++)
        count += m->series_of_kind[kind];
    for (size_t kind = ASSET_SAVED_MODEL; kind <= ASSET_GRAPH; kind++)
        count += m->assets_of_kind[kind];
    return count > 0;
}

void graph_source_describe(struct buffer *out, const struct graph_source *s)
{
    if (!s->tag)
        buffer_puts(out, path_base(s->ref.path->text));
    else if (s->origin == ORIGIN_TRACE)
        buffer_printf(out, "trace %s", s->tag->text);
    else
        buffer_puts(out, s->origin == ORIGIN_KERAS_MODEL    ? "Keras model"
                         : s->origin == ORIGIN_LOGGED_GRAPH ? "logged GraphDef"
                                                            : "logged MetaGraph");
    if (s->ref.step)
        buffer_printf(out, " @ %s", human_count(s->ref.step).text);
}
