/* Resolves the names in a graph's definition. */
#include "base/limits.h"
#include "graph/passes.h"

#include <ctype.h>

/* An input as written: node, node:1, ^node, or in a function node:arg:1. */
struct reference {
    struct node *node;
    struct bytes arg;
    size_t index;
};

static struct reference parse_reference(const struct body *body, struct bytes text)
{
    text = bytes_from(text, bytes_starts(text, "^"));
    struct reference r = {map_get(&body->nodes_by_name, map_key(name_find(text)))};
    struct bytes rest = text;
    if (r.node)
        return r; /* PyTorch's names may hold colons */
    const uint8_t *const colon = text.len ? memrchr(text.data, ':', text.len) : NULL;
    const struct bytes name =
        body->def || !colon ? bytes_cut(&rest, ':') : bytes_at(text.data, (size_t)(colon - text.data));
    rest = bytes_from(text, MIN(name.len + 1, text.len));
    r.node = map_get(&body->nodes_by_name, map_key(name_find(name)));
    if (body->def && rest.len && !isdigit(rest.data[0]))
        r.arg = bytes_cut(&rest, ':');
    for (size_t i = 0; i < rest.len; i++) {
        r.index = MIN(r.index * 10 + (rest.data[i] & 15U), INT32_MAX);
        r.node = isdigit(rest.data[i]) ? r.node : NULL;
    }
    return r;
}

/* Until outputs exist, `indices` holds for each edge the flat index that it asks for, or UINT32_MAX. */
struct linker {
    struct graph *graph;
    struct body *body;
    VEC(struct edge *) edges;
    VEC(uint32_t) indices;
};

static void add_edge(struct linker *l, struct edge *e, struct node *to, size_t slot, struct bytes written)
{
    const struct reference r = parse_reference(l->body, written);
    *e = (struct edge){r.node, NULL, to, written, (uint32_t)slot, bytes_starts(written, "^")};
    if (!r.node)
        return;
    size_t start = 0;
    size_t count = 0;
    const bool placed =
        !r.arg.len || (signature_afford(l->graph, r.node) && node_arg_start(r.node, true, r.arg, &start, &count));
    const size_t index = MIN((placed ? start : 0) + r.index, INT32_MAX);
    r.node->consumer_count++;
    if (!e->is_control)
        r.node->output_count = MAX(r.node->output_count, (uint32_t)index + 1);
    VEC_PUSH(&l->edges, e);
    VEC_PUSH(&l->indices, e->is_control || !placed ? UINT32_MAX : (uint32_t)index);
}

static void add_edges(struct linker *l)
{
    struct arena *const arena = &l->graph->def.arena;
    struct body *const body = l->body;
    for (struct node *n = body->nodes; n < body->nodes + body->node_count; n++) {
        n->input_count = n->def ? (uint32_t)n->def->input_count : 0;
        n->inputs = ARENA_NEW(arena, struct edge, n->input_count);
        for (size_t i = 0; i < n->input_count; i++)
            add_edge(l, &n->inputs[i], n, i, n->def->inputs[i]);
    }
    const size_t results = body->def ? body->def->signature.output_count : 0;
    body->results = ARENA_NEW(arena, struct edge, results);
    for (size_t i = 0; i < results; i++)
        add_edge(l, &body->results[i], NULL, i, body->def->results[i]);
}

static void note_calls(struct graph *g, struct node *n)
{
    struct body *callee = map_get(&g->bodies_by_name, map_key(n->op));
    if (callee)
        VEC_PUSH(&callee->callers, n);
    for (size_t i = 0; n->def && i < n->def->attrs.len; i++) {
        const struct attr *const attr = &n->def->attrs.at[i];
        for (size_t j = 0; attr->kind == ATTR_FUNCTION && j < attr->count; j++)
            if ((callee = map_get(&g->bodies_by_name, map_key(attr->items[j].function))))
                VEC_PUSH(&callee->callers, n);
    }
}

static void link_body(struct graph *g, struct body *body)
{
    struct linker l = {.graph = g, .body = body};
    add_edges(&l);
    for (struct node *n = body->nodes; n < body->nodes + body->node_count; n++) {
        outputs_declare(g, n);
        note_calls(g, n);
        n->consumers = ARENA_NEW(&g->def.arena, struct edge *, n->consumer_count);
        n->consumer_count = 0;
    }
    VEC_EACH (i, &l.edges) {
        struct edge *const e = l.edges.at[i];
        e->from->consumers[e->from->consumer_count++] = e;
        e->tensor = l.indices.at[i] < e->from->output_count ? &e->from->outputs[l.indices.at[i]] : NULL;
    }
    outputs_share_shapes(body);
    VEC_FREE(&l.edges);
    VEC_FREE(&l.indices);
}

struct sort_key {
    const struct name *name;
    size_t position;
};

static int compare_keys(const void *a, const void *b)
{
    const struct sort_key *const x = a;
    const struct sort_key *const y = b;
    return x->name != y->name ? name_compare(x->name, y->name) : ORDER(x->position, y->position);
}

static const struct op_def *signature_of(const struct graph *g, const struct name *op)
{
    const struct body *const function = map_get(&g->bodies_by_name, map_key(op));
    return function ? &function->def->signature : map_get(&g->def.ops, map_key(op));
}

static void add_nodes(struct graph *g, struct body *body, const struct node_def *defs, size_t count)
{
    const size_t arguments = body->def ? body->def->signature.input_count : 0;
    struct sort_key *const keys = xcalloc(count + arguments, sizeof *keys);
    body->node_count = count + arguments;
    body->nodes = ARENA_NEW(&g->def.arena, struct node, body->node_count);
    body->arguments = ARENA_NEW(&g->def.arena, struct node *, arguments);
    for (size_t i = 0; i < body->node_count; i++)
        keys[i] = (struct sort_key){i < count ? defs[i].name : body->def->signature.inputs[i - count].name, i};
    qsort(keys, body->node_count, sizeof *keys, compare_keys);
    for (size_t i = body->node_count; i-- > 0;) {
        const size_t at = keys[i].position;
        struct node *const n = &body->nodes[i];
        *n = (struct node){.name = keys[i].name, .body = body};
        if (at < count) {
            n->def = &defs[at];
            n->op = n->def->op;
            n->signature = signature_of(g, n->op);
        } else {
            n->argument = (uint32_t)(at - count);
            body->arguments[n->argument] = n;
        }
        map_put(&body->nodes_by_name, map_key(n->name), n);
    }
    g->node_count += count;
    free(keys);
}

static int compare_functions(const void *a, const void *b)
{
    return name_compare(((const struct function_def *)a)->signature.name,
                        ((const struct function_def *)b)->signature.name);
}

struct graph *graph_link(struct graph_def *def)
{
    struct graph *const g = xcalloc(1, sizeof *g);
    g->def = *def;
    *def = (struct graph_def){0};
    VEC_SORT(&g->def.functions, compare_functions);
    g->body_count = 1 + g->def.functions.len;
    g->bodies = ARENA_NEW(&g->def.arena, struct body, g->body_count);
    VEC_EACH (i, &g->def.functions) {
        struct body *const body = &g->bodies[i + 1];
        body->def = &g->def.functions.at[i];
        body->name = body->def->signature.name;
        map_put(&g->bodies_by_name, map_key(body->name), body);
    }
    add_nodes(g, &g->bodies[0], g->def.nodes.at, g->def.nodes.len);
    VEC_EACH (i, &g->def.functions)
        add_nodes(g, &g->bodies[i + 1], g->def.functions.at[i].nodes, g->def.functions.at[i].node_count);
    for (size_t i = 0; i < g->body_count; i++)
        link_body(g, &g->bodies[i]);
    variables_survey(g);
    ports_survey(g);
    return g;
}
