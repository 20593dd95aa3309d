/* Binary graphs in each of their wrappers, and what is asked of a graph. */
#include "format/formats.h"
#include "format/tfgraph/graph_file.h"
#include "fuzz/fuzz.h"

static void run(struct bytes input)
{
    struct source source;
    struct error err;
    graph_defs defs = {0};
    source_open_memory(&source, input);
    bool found = graphs_from_source(&source, &defs, &err);
    /* In an event, the wrapper is known and need not look right. */
    for (enum graph_wrapper wrapper = WRAPPER_NONE; !found && wrapper <= WRAPPER_TRACE; wrapper++) {
        INSIST(err.text[0]);
        found = graphs_from_bytes(input, WRAPPER_TRACE - wrapper, &defs, &err);
    }
    question_graphs(&defs);
    source_close(&source);
}

static void sow_event(seed_list *out, struct bytes record, const struct event *e)
{
    (void)record;
    if (e->kind == EVENT_GRAPH || e->kind == EVENT_META_GRAPH)
        seed_add(out, e->body);
    sow_plugin_string(out, e, "graph_run_metadata_graph");
}

/* Small inputs run faster, so a graph is also sown a few nodes at a time. */
static void sow_parts(seed_list *out, struct bytes graph)
{
    enum { PART_BYTES = 1500 };
    struct bytes rest = graph;
    for (struct wire_field f; wire_next(&rest, &f);) {
        if (graph.len - rest.len >= PART_BYTES) {
            seed_add(out, bytes_at(graph.data, graph.len - rest.len));
            graph = rest;
        }
    }
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    const size_t before = out->len;
    if (bytes_ends(bytes_of(path), ".pb") || bytes_ends(bytes_of(path), ".meta"))
        seed_add(out, content);
    sow_events(out, content, sow_event);
    for (size_t i = before, end = out->len; i < end; i++)
        sow_parts(out, buffer_bytes(&out->at[i]));
}

const struct target graph_target = {"graph", run, sow};
