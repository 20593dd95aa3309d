#include "load/fetch/graph_reader.h"

#include "format/formats.h"
#include "format/graph_format.h"
#include "format/held_ties.h"
#include "format/keras/keras.h"
#include "load/fetch/entry_reader.h"

static const struct graph_format *const logged_formats[] = {
    [ORIGIN_LOGGED_GRAPH] = &tfgraph_format,
    [ORIGIN_LOGGED_META_GRAPH] = &tfgraph_meta_format,
    [ORIGIN_TRACE] = &tfgraph_trace_format,
    [ORIGIN_KERAS_MODEL] = &keras_format,
};

static void read_file(const struct graph_source *s, graph_defs *defs, struct error *err)
{
    struct source source;
    source_open(&source, s->ref.path->text);
    format_of(s->ref.format)->graph->read_file(&source, defs, err);
    source_close(&source);
    VEC_EACH (i, defs)
        held_find_ties(&defs->at[i], s->ref.path->text);
}

/* False if the entry itself cannot be read, with an error that already names the file. */
static bool read_logged(const struct graph_source *s, graph_defs *defs, struct error *err)
{
    struct entry_reader reader = {0};
    struct arena arena = {0};

    struct logged_value value;
    const bool is_value = s->origin == ORIGIN_TRACE || s->origin == ORIGIN_KERAS_MODEL;
    const bool read = entry_read_value(&reader, &s->ref, &arena, &value, err);
    if (read)
        logged_formats[s->origin]->read_logged(is_value ? tensor_string(&value.tensor, 0) : value.encoded, defs, err);
    arena_free(&arena);
    entry_reader_close(&reader);
    return read;
}

static void link_all(graph_set *out, graph_defs *defs, struct error *err)
{
    struct graph_cost total = {0};
    VEC_EACH (i, defs) {
        if (!graph_cost_allows_more(total, err)) {
            graph_def_free(&defs->at[i]);
            continue;
        }
        struct graph *const g = graph_link(&defs->at[i]);
        VEC_PUSH(out, g);
        graph_cost_add(&total, g->def.spent);
        if (!err->text[0])
            *err = g->def.warning;
    }
}

bool graph_set_read(graph_set *out, const struct graph_source *source, struct error *err)
{
    graph_defs defs = {0};
    if (!source->tag)
        read_file(source, &defs, err);
    else if (!read_logged(source, &defs, err))
        return false;
    link_all(out, &defs, err);
    if (err->text[0])
        error_prefix(err, "%s: ", source->ref.path->text);
    VEC_FREE(&defs);
    return out->len > 0;
}

struct graph *graph_read_again(const struct graph *g, const fixed_shapes *shapes)
{
    graph_defs defs = {0};
    struct graph *const again = g->def.config.len && keras_read_fixed(g->def.config, shapes, &defs, &(struct error){0})
                                    ? graph_link(defs.at)
                                    : NULL;
    VEC_FREE(&defs);
    return again;
}

void graph_set_free(graph_set *set)
{
    VEC_EACH (i, set)
        graph_free(set->at[i]);
    VEC_FREE(set);
}

void graph_describe(struct buffer *out, const struct graph_source *source, const graph_set *set, size_t member)
{
    graph_source_describe(out, source);
    if (set && set->len > 1 && set->at[member]->def.label)
        buffer_printf(out, " [%s]", set->at[member]->def.label->text);
    else if (set && set->len > 1)
        buffer_printf(out, " [%zu]", member + 1);
}

bool assets_may_be_quantized(const struct model *m)
{
    VEC_EACH (i, &m->assets)
        if (format_of(m->assets.at[i].format)->has_scales)
            return true;
    return false;
}
