#include "format/tfgraph/resolve.h"

#include "format/tfgraph/node_outputs.h"

#include <ctype.h>

/* For the top level, or for one function. */
struct resolver {
    struct graph_def *graph;
    struct function_def *function; /* NULL at the top level */
    struct node_def *nodes;
    size_t node_count;
    const struct name **names; /* of the nodes, then of the arguments */
    struct map by_name;        /* name -> its place in `names` */
};

/* An input as written: node, node:1, ^node, or in a function node:arg:1. */
struct reference {
    const struct name *const *name; /* within the body's `names`; NULL if there is no such node */
    struct bytes arg;
    size_t index;
};

static struct reference parse_reference(const struct resolver *body, struct bytes text)
{
    text = bytes_from(text, bytes_starts(text, "^"));
    struct reference r = {map_get(&body->by_name, map_key(name_find(text)))};
    struct bytes rest = text;
    if (r.name)
        return r; /* PyTorch's names may hold colons */
    const uint8_t *const colon = text.len ? memrchr(text.data, ':', text.len) : NULL;
    const struct bytes name =
        body->function || !colon ? bytes_cut(&rest, ':') : bytes_at(text.data, (size_t)(colon - text.data));
    rest = bytes_from(text, MIN(name.len + 1, text.len));
    r.name = map_get(&body->by_name, map_key(name_find(name)));
    if (body->function && rest.len && !isdigit(rest.data[0]))
        r.arg = bytes_cut(&rest, ':');
    for (size_t i = 0; i < rest.len; i++) {
        r.index = MIN(r.index * 10 + (rest.data[i] & 15U), INT32_MAX);
        r.name = isdigit(rest.data[i]) ? r.name : NULL;
    }
    return r;
}

static void resolve_edge(const struct resolver *body, struct edge_def *e)
{
    const struct reference r = parse_reference(body, e->written);
    e->is_control = bytes_starts(e->written, "^");
    e->node = r.name ? (uint32_t)(r.name - body->names) : UNRESOLVED;
    e->output = UNRESOLVED;
    if (!r.name || e->is_control)
        return;
    struct node_def *const from = e->node < body->node_count ? &body->nodes[e->node] : NULL;
    size_t start = 0;
    size_t count = 0;
    const bool is_known = !r.arg.len || (from && charge_signature(body->graph, from) &&
                                         node_def_arg_start(from, true, r.arg, &start, &count));
    const uint32_t index = (uint32_t)MIN((is_known ? start : 0) + r.index, INT32_MAX);
    if (from)
        from->output_count = MAX(from->output_count, index + 1);
    if (is_known)
        e->output = index;
}

static void resolve_body(struct graph_def *g, struct function_def *f, struct map *traits)
{
    struct resolver body = {
        .graph = g, .function = f, .nodes = f ? f->nodes : g->nodes.at, .node_count = f ? f->node_count : g->nodes.len};
    const size_t count = body.node_count;
    const size_t arguments = f ? f->signature.input_count : 0;
    body.names = xcalloc(count + arguments, sizeof(const struct name *));
    /* Backwards, so that the first of two nodes with one name wins. */
    for (size_t i = count + arguments; i-- > 0;) {
        body.names[i] = f && i >= count ? f->signature.inputs[i - count].name : body.nodes[i].name;
        map_put(&body.by_name, map_key(body.names[i]), &body.names[i]);
    }
    for (size_t i = 0; i < count; i++) {
        body.nodes[i].signature = map_get(&g->ops, map_key(body.nodes[i].op));
        body.nodes[i].traits = op_traits_of(body.nodes[i].op, traits, &g->arena);
    }
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < body.nodes[i].input_count; j++)
            resolve_edge(&body, &body.nodes[i].inputs[j]);
    for (size_t i = 0; f && i < f->signature.output_count; i++)
        resolve_edge(&body, &f->results[i]);
    for (size_t i = 0; i < count; i++)
        node_outputs_declare(g, &body.nodes[i]);
    if (f)
        f->arguments = ARENA_NEW(&g->arena, struct output_def, arguments);
    for (size_t i = 0; i < arguments; i++)
        f->arguments[i] = argument_output(&f->signature.inputs[i]);
    map_free(&body.by_name);
    free(body.names);
}

static void resolve_graph(struct graph_def *g)
{
    struct map traits = {0};
    /* A function may be used as an op. Its signature is copied because linking reorders the functions. */
    VEC_EACH (i, &g->functions) {
        struct op_def *const signature = ARENA_NEW(&g->arena, struct op_def, 1);
        *signature = g->functions.at[i].signature;
        map_put(&g->ops, map_key(signature->name), signature);
    }
    resolve_body(g, NULL, &traits);
    VEC_EACH (i, &g->functions)
        resolve_body(g, &g->functions.at[i], &traits);
    map_free(&traits);
}

void resolve_graphs(graph_defs *graphs, struct error *err)
{
    struct graph_cost total = {0};
    size_t kept = 0;
    for (; kept < graphs->len && graph_cost_allows_more(total, err); kept++) {
        resolve_graph(&graphs->at[kept]);
        graph_cost_add(&total, graphs->at[kept].spent);
    }
    while (graphs->len > kept)
        graph_def_free(&graphs->at[--graphs->len]);
}
