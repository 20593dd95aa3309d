#include "graph/compare/skeleton.h"

#include "base/path.h"
#include "graph/compare/attributes.h"
#include "graph/compare/drift.h"

/* For a node whose source is yet to be found. */
#define UNVISITED (UNPAIRED - 1)

struct handle weight_type(const struct node *n)
{
    const struct tensor *const t = node_constant(n);
    return t ? (struct handle){t->dtype, t->shape} : n->variable;
}

bool node_is_literal(const struct node *n)
{
    const struct tensor *const t = node_constant(n);
    return t && t->count <= SHOWN_ELEMENTS && (!t->shape.rank || dtype_info(t->dtype)->class != CLASS_FLOAT);
}

const struct body *function_named_by(const struct graph *g, const struct node *n)
{
    return n->def ? map_get(&g->bodies_by_name, map_key(n->op)) : NULL;
}

static bool is_copy(const struct node *n)
{
    return ((node_has(n, OP_PASSES_ON) && !node_has(n, OP_STOPS_GRADIENT)) || node_has(n, OP_READS_VARIABLE)) &&
           n->input_count && !n->inputs->is_control && n->inputs->from;
}

/* What graph_inline leaves of a call: a list of its results, which only a port refers to. */
static bool is_inlined_call(const struct node *n)
{
    return n->op != n->origin->op;
}

static bool has_data_consumer(const struct node *n)
{
    for (size_t i = 0; i < n->consumer_count; i++)
        if (!n->consumers[i]->is_control)
            return true;
    return false;
}

/* Freezing a loop leaves these nodes behind, in an unpredictable order. */
static bool is_leftover(const struct node *n)
{
    return bytes_starts(name_bytes(n->name), "unused_control_flow_input") && !has_data_consumer(n);
}

static bool is_compared(const struct node *n)
{
    return n->is_variable || (!is_copy(n) && !is_inlined_call(n) && !is_leftover(n) && !node_has(n, OP_DOES_NOTHING) &&
                              n->plumbing != PLUMBING_SAVER);
}

static struct item source_of(const struct edge *e)
{
    return (struct item){e->from, e->tensor};
}

/* `sources` has, for each node, its vertex or else what it is a copy of. */
static struct vertex_link link_to(const struct body *body, const struct vertex_link *sources, struct item item)
{
    if (item.tensor && is_inlined_call(item.node) && item.tensor->index < item.node->input_count)
        item = source_of(&item.node->inputs[item.tensor->index]);
    if (!item.node || item.node->body != body)
        return (struct vertex_link){UNPAIRED};
    struct vertex_link link = sources[item.node - body->nodes];
    if (!is_copy(item.node) && item.tensor)
        link.output = item.tensor->index;
    return link;
}

static void see_through_copies(const struct body *body, struct vertex_link *sources)
{
    VEC(size_t) chain = {0};
    for (size_t i = 0; i < body->node_count; i++) {
        /* The chain is marked as it is walked, so that a cycle of copies ends, with no source. */
        for (size_t at = i; sources[at].vertex == UNVISITED;
             at = (size_t)(body->nodes[at].inputs->from - body->nodes)) {
            sources[at].vertex = UNPAIRED;
            VEC_PUSH(&chain, at);
        }
        for (; chain.len; chain.len--)
            sources[VEC_LAST(&chain)] = link_to(body, sources, source_of(body->nodes[VEC_LAST(&chain)].inputs));
    }
    VEC_FREE(&chain);
}

static void link_vertices(struct skeleton *s, const struct vertex_link *sources)
{
    for (struct vertex *v = s->vertices; v < s->vertices + s->count; v++) {
        v->inputs = ARENA_NEW(&s->arena, struct vertex_link, v->node->input_count);
        for (uint32_t slot = 0; slot < v->node->input_count; slot++) {
            if (v->node->inputs[slot].is_control)
                continue;
            struct vertex_link link = link_to(s->body, sources, source_of(&v->node->inputs[slot]));
            link.slot = slot;
            v->inputs[v->input_count++] = link;
            if (link.vertex != UNPAIRED)
                s->vertices[link.vertex].consumer_count++;
        }
    }
    for (struct vertex *v = s->vertices; v < s->vertices + s->count; v++) {
        v->consumers = ARENA_NEW(&s->arena, struct vertex_link, v->consumer_count);
        v->consumer_count = 0;
    }
    for (uint32_t i = 0; i < s->count; i++) {
        for (uint32_t slot = 0; slot < s->vertices[i].input_count; slot++) {
            const struct vertex_link link = s->vertices[i].inputs[slot];
            struct vertex *const from = link.vertex == UNPAIRED ? NULL : &s->vertices[link.vertex];
            if (from)
                from->consumers[from->consumer_count++] = (struct vertex_link){i, link.output, slot};
        }
    }
}

static int compare_terminals(const void *a, const void *b)
{
    return name_compare(((const struct terminal *)a)->name, ((const struct terminal *)b)->name);
}

static void list_terminals(struct skeleton *s, const struct vertex_link *sources)
{
    const struct body *const body = s->body;
    if (body->def) {
        for (size_t i = 0; i < body->def->signature.output_count; i++)
            VEC_PUSH(&s->terminals, (struct terminal){body->def->signature.outputs[i].name,
                                                      link_to(body, sources, source_of(&body->results[i])), true});
    } else if (graph_declares_ports(s->graph)) {
        uint32_t outputs = 0;
        VEC_EACH (i, &s->graph->ports) {
            const struct port *const port = &s->graph->ports.at[i];
            const struct name *const name = port->def.signature ? port->def.key : port->def.tensor;
            if (name)
                VEC_PUSH(&s->terminals,
                         (struct terminal){name, link_to(body, sources, port->item), port->def.is_output, true,
                                           port->def.is_output && !port->def.signature ? ++outputs : 0});
        }
        VEC_SORT(&s->terminals, compare_terminals);
    } else {
        for (size_t i = 0; i < body->node_count; i++) {
            const struct node *const n = &body->nodes[i];
            if (is_copy(n) && !n->plumbing && !has_data_consumer(n) && sources[i].vertex != UNPAIRED &&
                !s->vertices[sources[i].vertex].node->is_variable)
                VEC_PUSH(&s->terminals, (struct terminal){n->name, sources[i], true});
        }
    }
}

/* Returns how many are neither on a cycle nor after one. */
static uint32_t put_in_order(struct skeleton *s)
{
    uint32_t *const waiting = xcalloc(s->count + 1, sizeof *waiting);
    uint32_t len = 0;
    for (uint32_t i = 0; i < s->count; i++) {
        for (size_t j = 0; j < s->vertices[i].input_count; j++)
            waiting[i] += s->vertices[i].inputs[j].vertex != UNPAIRED;
        if (!waiting[i])
            s->order[len++] = i;
    }
    for (uint32_t next = 0; next < len; next++) {
        const struct vertex *const v = &s->vertices[s->order[next]];
        for (size_t j = 0; j < v->consumer_count; j++)
            if (!--waiting[v->consumers[j].vertex])
                s->order[len++] = v->consumers[j].vertex;
    }
    for (uint32_t i = 0, end = len; i < s->count; i++)
        if (waiting[i])
            s->order[end++] = i;
    free(waiting);
    return len;
}

static uint64_t weight_hash(const struct node *n)
{
    const struct handle type = weight_type(n);
    const struct tensor *const t = node_constant(n);
    uint64_t hash = hash_mix(dtype_base(type.dtype), hash_shape(type.shape));
    for (size_t i = 0; node_is_literal(n) && tensor_is_at_hand(t) && i < t->count; i++)
        hash = hash_mix(hash, tensor_number(t, i).natural);
    return hash;
}

static void describe(const struct skeleton *s, struct vertex *v)
{
    const struct node *const n = v->node;
    /* Unused variables can be told apart only by their checkpoint keys. */
    const struct name *const key = v->consumer_count ? NULL : n->origin->checkpoint_key;
    uint64_t *const f = v->features;
    v->scope = hash_bytes(path_folder(name_bytes(n->name)));
    f[FEATURE_NAME] = hash_bytes(name_bytes(key ? key : n->name));
    f[FEATURE_STEM] = hash_stem(name_bytes(key ? key : n->name));
    f[FEATURE_KIND] = node_is_weight(n)                ? 1
                      : !n->def                        ? 2
                      : function_named_by(s->graph, n) ? 3
                                                       : hash_bytes(name_bytes(n->op));
    f[FEATURE_ATTRIBUTES] = hash_mix(f[FEATURE_KIND], node_is_weight(n) ? weight_hash(n) : attributes_hash(n));
    for (size_t i = 0; i < v->input_count; i++)
        if (v->inputs[i].vertex != UNPAIRED && node_is_weight(s->vertices[v->inputs[i].vertex].node))
            f[FEATURE_ATTRIBUTES] = hash_mix(f[FEATURE_ATTRIBUTES], weight_hash(s->vertices[v->inputs[i].vertex].node));
    f[FEATURE_ABOVE] = f[FEATURE_BELOW] = f[FEATURE_ATTRIBUTES];
}

/* Hashes do not go round cycles, where they would depend on the node that the walk happened to start at. */
static void trace(struct skeleton *s, uint32_t acyclic)
{
    for (uint32_t i = 0; i < s->count; i++) {
        struct vertex *const v = &s->vertices[s->order[i]];
        v->is_fed = i >= acyclic || (!v->input_count && !node_is_weight(v->node));
        for (const struct vertex_link *l = v->inputs; l < v->inputs + v->input_count; l++) {
            if (l->vertex == UNPAIRED)
                continue;
            const struct vertex *const from = &s->vertices[l->vertex];
            v->is_fed = v->is_fed || from->is_fed;
            v->depth = MAX(v->depth, from->depth + 1);
            if (i < acyclic)
                v->features[FEATURE_ABOVE] =
                    hash_mix(v->features[FEATURE_ABOVE], from->features[FEATURE_ABOVE] + l->output);
        }
    }
    for (uint32_t i = acyclic; i-- > 0;) {
        struct vertex *const v = &s->vertices[s->order[i]];
        for (const struct vertex_link *l = v->consumers; l < v->consumers + v->consumer_count; l++) {
            const struct vertex *const to = &s->vertices[l->vertex];
            v->features[FEATURE_BELOW] += hash_mix(hash_mix(to->features[FEATURE_BELOW], l->slot), l->output);
            if (!v->is_fed && (l == v->consumers || (to->is_fed && to->depth < v->depth)))
                v->depth = to->depth;
        }
    }
}

void skeleton_build(struct skeleton *s, const struct graph *g, const struct body *body)
{
    struct vertex_link *const sources = xcalloc(body->node_count + 1, sizeof *sources);
    *s = (struct skeleton){g, body};
    s->vertices = ARENA_NEW(&s->arena, struct vertex, body->node_count);
    s->order = ARENA_NEW(&s->arena, uint32_t, body->node_count);
    for (size_t i = 0; i < body->node_count; i++) {
        const struct node *const n = &body->nodes[i];
        sources[i].vertex = is_compared(n) ? s->count : is_copy(n) ? UNVISITED : UNPAIRED;
        if (is_compared(n))
            s->vertices[s->count++].node = n;
    }
    see_through_copies(body, sources);
    link_vertices(s, sources);
    list_terminals(s, sources);
    for (uint32_t i = 0; i < s->count; i++)
        describe(s, &s->vertices[i]);
    trace(s, put_in_order(s));
    free(sources);
}

void skeleton_free(struct skeleton *s)
{
    VEC_FREE(&s->terminals);
    arena_free(&s->arena);
}
