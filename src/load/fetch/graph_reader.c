#include "load/fetch/graph_reader.h"

#include "base/limits.h"
#include "format/keras/keras.h"
#include "format/tfgraph/graph_file.h"
#include "load/fetch/entry_reader.h"

static void read_file(const struct graph_source *s, graph_defs *defs, struct error *err)
{
    struct source source;
    source_open(&source, s->ref.path->text);
    graphs_from_source(&source, defs, err);
    source_close(&source);
}

/* False if the entry itself cannot be read, with an error that is complete. */
static bool read_logged(const struct graph_source *s, graph_defs *defs, struct error *err)
{
    struct entry_reader reader = {0};
    struct arena arena = {0};
    struct event event;
    struct logged_value value;
    const bool is_value = s->origin == ORIGIN_TRACE || s->origin == ORIGIN_KERAS_MODEL;
    const bool read = is_value ? entry_read_value(&reader, &s->ref, &arena, &value, err)
                               : entry_read_event(&reader, &s->ref, &event, err);
    if (read && s->origin == ORIGIN_KERAS_MODEL)
        graphs_from_keras(tensor_string(&value.tensor, 0), defs, err);
    else if (read && is_value)
        graphs_from_bytes(tensor_string(&value.tensor, 0), WRAPPER_TRACE, defs, err);
    else if (read)
        graphs_from_bytes(event.body, s->origin == ORIGIN_LOGGED_GRAPH ? WRAPPER_NONE : WRAPPER_META_GRAPH, defs, err);
    arena_free(&arena);
    entry_reader_close(&reader);
    return read;
}

/* Each graph has its limits, and many graphs in one file must not multiply them. */
static void link_all(graph_set *out, graph_defs *defs, struct error *err)
{
    size_t tensors = 0;
    size_t steps = 0;
    size_t name_bytes = 0;
    VEC_EACH (i, defs) {
        if (tensors > LIMIT_GRAPH_TENSORS || steps > LIMIT_GRAPH_STEPS || name_bytes > LIMIT_MADE_NAME_BYTES) {
            error_set(err, "its graphs together are past the limits for one; the rest are left out");
            graph_def_free(&defs->at[i]);
            continue;
        }
        struct graph *const g = graph_link(&defs->at[i]);
        VEC_PUSH(out, g);
        tensors += g->spent.tensors;
        steps += g->spent.steps;
        name_bytes += g->spent.name_bytes;
        if (!err->text[0])
            *err = g->warning;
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
