#include "report/graph/graphs.h"
#include "base/path.h"
#include "load/fetch/checkpoint.h"

enum { MOST_NAMED = 6 };

struct passed_over {
    struct buffer names, used;
    size_t count;
};

static void pass_over(struct passed_over *p, const struct graph_source *source, const graph_set *set, size_t index)
{
    if (p->count++ >= MOST_NAMED)
        return;
    buffer_repeat(&p->names, ", ", p->names.len > 0);
    graph_describe(&p->names, source, set, index);
}

static bool is_wanted(const struct report *r, const struct graph_source *source, const graph_set *set, size_t index)
{
    struct buffer text = {0};
    graph_describe(&text, source, set, index);
    const bool wanted = regex_matches(r->request->graph.regex, buffer_bytes(&text));
    buffer_free(&text);
    return wanted;
}

static void try_source(const struct report *r, struct graph_cursor *c, const struct graph_source *source,
                       struct passed_over *passed)
{
    struct error err;
    /* Only reading these tells which graphs they hold. */
    const bool may_hold_several = source->origin == ORIGIN_SAVED_MODEL || source->origin == ORIGIN_TRACE;
    if (c->graph || (!may_hold_several && !is_wanted(r, source, NULL, 0))) {
        pass_over(passed, source, NULL, 0);
        return;
    }
    graph_set_free(&c->set);
    c->failed += !graph_set_read(&c->set, source, &err);
    c->damaged += c->set.len && err.text[0];
    if (err.text[0])
        complain("%s", err.text);
    VEC_EACH (i, &c->set) {
        if (c->graph || !is_wanted(r, source, &c->set, i)) {
            pass_over(passed, source, &c->set, i);
            continue;
        }
        c->graph = c->set.at[i];
        c->source = source;
        graph_describe(&passed->used, source, &c->set, i);
    }
}

bool report_next_graph(const struct report *r, struct graph_cursor *c)
{
    if (!c->next)
        graph_sources_list(&r->model, &c->sources);
    if (!c->next && !c->keeps_to_paths)
        checkpoints_add_graphs(&r->model, &c->sources);
    for (c->graph = NULL; !c->graph && c->next < c->sources.len;) {
        const struct name *const run = c->sources.at[c->next].run;
        struct passed_over passed = {0};
        while (c->next < c->sources.len && c->sources.at[c->next].run == run)
            try_source(r, c, &c->sources.at[c->next++], &passed);
        if (passed.count > MOST_NAMED)
            buffer_printf(&passed.names, " and %zu more", passed.count - MOST_NAMED);
        if (c->graph && passed.count && !r->request->graph.regex)
            complain("%s: using %s; skipped %s (--graph chooses)", name_is(run, ".") ? r->load.paths[0] : run->text,
                     buffer_text(&passed.used), buffer_text(&passed.names));
        buffer_free(&passed.names);
        buffer_free(&passed.used);
    }
    c->read += c->graph != NULL;
    if (!c->graph) {
        graph_set_free(&c->set);
        VEC_FREE(&c->sources);
    }
    return c->graph != NULL;
}

enum exit_status report_conclude_graphs(const struct report *r, const struct graph_cursor *c, uint64_t count,
                                        const char *absence)
{
    struct error err;
    if (node_query_gave_up(r->request->search, &err)) {
        complain("%s", err.text);
        return EXIT_TROUBLE;
    }
    if (count || (!c->read && c->failed))
        return count ? EXIT_DONE : EXIT_TROUBLE;
    if (c->read)
        complain("%s", absence);
    else if (r->request->graph.text && model_has_graphs(&r->model))
        complain("no graph matches '%s'", r->request->graph.text);
    else
        return report_conclude(r, 0, "graphs");
    return EXIT_NOTHING;
}
