/* Builds a graph from its definition: nodes in natural order, and edges both ways. */
#include "graph/passes.h"

struct linker {
    struct graph *graph;
    struct body *body;
    struct node **by_position; /* in the definition's order */
};

static void add_outputs(const struct linker *l, struct node *n, const struct output_def *defs, uint32_t count)
{
    n->output_count = count;
    n->outputs = ARENA_NEW(&l->graph->def.arena, struct output, count);
    l->graph->tensor_count += count;
    for (uint32_t i = 0; i < count; i++) {
        n->outputs[i] = (struct output){
            .node = n, .name = defs[i].name, .shape = defs[i].shape, .index = i, .dtype = defs[i].dtype};
        if (defs[i].name)
            map_put(&l->body->tensors_by_name, map_key(defs[i].name), &n->outputs[i]);
    }
}

static struct edge *make_edges(const struct linker *l, struct node *to, const struct edge_def *defs, size_t count)
{
    struct edge *const edges = ARENA_NEW(&l->graph->def.arena, struct edge, count);
    for (uint32_t i = 0; i < count; i++) {
        struct node *const from = defs[i].node < l->body->node_count ? l->by_position[defs[i].node] : NULL;
        struct output *const tensor =
            from && defs[i].output < from->output_count ? &from->outputs[defs[i].output] : NULL;
        edges[i] = (struct edge){from, tensor, to, defs[i].written, i, defs[i].is_control};
        if (from)
            from->consumer_count++;
    }
    return edges;
}

static void list_as_consumers(struct edge *edges, size_t count)
{
    for (struct edge *e = edges; e < edges + count; e++)
        if (e->from)
            e->from->consumers[e->from->consumer_count++] = e;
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

static void add_edges(const struct linker *l)
{
    struct body *const body = l->body;
    struct node *const end = body->nodes + body->node_count;
    const size_t results = body->def ? body->def->signature.output_count : 0;
    for (struct node *n = body->nodes; n < end; n++)
        n->inputs = make_edges(l, n, n->def ? n->def->inputs : NULL, n->def ? n->def->input_count : 0);
    body->results = make_edges(l, NULL, body->def ? body->def->results : NULL, results);
    for (struct node *n = body->nodes; n < end; n++) {
        note_calls(l->graph, n);
        n->consumers = ARENA_NEW(&l->graph->def.arena, struct edge *, n->consumer_count);
        n->consumer_count = 0;
    }
    for (struct node *n = body->nodes; n < end; n++)
        list_as_consumers(n->inputs, n->input_count);
    list_as_consumers(body->results, results);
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

/* PyTorch gives a model's result the shape [1] when it is a tuple. */
static void drop_false_shapes(struct body *body)
{
    for (struct node *n = body->nodes; n < body->nodes + body->node_count; n++) {
        const struct output *const source = node_input(n, 0);
        if (node_has(n, OP_TORCH_PORT) && n->input_count && n->output_count && n->outputs->shape.rank == 1 &&
            n->outputs->shape.sizes[0] == 1 && !(source && shape_equal(source->shape, n->outputs->shape)))
            n->outputs->shape = (struct shape){0};
    }
}

static void link_body(struct graph *g, struct body *body, const struct node_def *defs, size_t count)
{
    const size_t arguments = body->def ? body->def->signature.input_count : 0;
    struct sort_key *const keys = xcalloc(count + arguments, sizeof *keys);
    body->node_count = count + arguments;
    body->nodes = ARENA_NEW(&g->def.arena, struct node, body->node_count);
    body->arguments = ARENA_NEW(&g->def.arena, struct node *, arguments);
    for (size_t i = 0; i < body->node_count; i++)
        keys[i] = (struct sort_key){i < count ? defs[i].name : body->def->signature.inputs[i - count].name, i};
    const struct linker l = {g, body, xcalloc(body->node_count, sizeof(struct node *))};
    qsort(keys, body->node_count, sizeof *keys, compare_keys);
    for (size_t i = body->node_count; i-- > 0;) {
        const size_t at = keys[i].position;
        struct node *const n = &body->nodes[i];
        *n = (struct node){.name = keys[i].name, .body = body, .origin = n};
        l.by_position[at] = n;
        if (!body->def || at < count) {
            n->def = &defs[at];
            n->op = n->def->op;
            n->signature = n->def->signature;
            n->traits = n->def->traits;
            n->input_count = n->def->input_count;
            n->is_variable = node_has(n, OP_VARIABLE);
            n->variable = n->def->variable;
            add_outputs(&l, n, n->def->outputs, n->def->output_count);
        } else {
            n->argument = (uint32_t)(at - count);
            body->arguments[n->argument] = n;
            n->variable = body->def->signature.inputs[n->argument].handle;
            add_outputs(&l, n, &body->def->arguments[n->argument], 1);
        }
        map_put(&body->nodes_by_name, map_key(n->name), n);
    }
    g->node_count += count;
    add_edges(&l);
    drop_false_shapes(body);
    free(l.by_position);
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
    link_body(g, &g->bodies[0], g->def.nodes.at, g->def.nodes.len);
    VEC_EACH (i, &g->def.functions)
        link_body(g, &g->bodies[i + 1], g->def.functions.at[i].nodes, g->def.functions.at[i].node_count);
    variables_survey(g);
    ports_survey(g);
    shapes_infer(g);
    return g;
}
