#include "graph/inline.h"

#include "base/alloc.h"
#include "base/limits.h"
#include "base/path.h"

#include <inttypes.h>
#include <string.h>

/* The top level, or a function as one call runs it. */
struct frame {
    const struct body *body;
    struct frame *caller;
    const struct node *call;
    struct bytes scope;
    uint32_t depth;
    struct slot {
        struct frame *callee; /* if the node is a call that is inlined */
        bool is_decided;
        uint32_t place; /* of the node's copy, from 1 */
    } * slots;
};

struct copy {
    struct frame *frame;
    const struct node *node;
};

struct inliner {
    const struct graph *graph;
    struct graph_def out;
    struct arena scratch;
    VEC(struct copy) copies; /* one for each node of `out` */
    struct map uses;         /* a name -> how often it has been wanted */
    struct map traits, kept_functions;
    size_t items, name_bytes;
};

static struct slot *slot_of(const struct frame *f, const struct node *n)
{
    return &f->slots[n - f->body->nodes];
}

static struct frame *frame_create(struct inliner *in, struct frame f)
{
    struct frame *const made = ARENA_NEW(&in->scratch, struct frame, 1);
    *made = f;
    made->slots = ARENA_NEW(&in->scratch, struct slot, f.body->node_count);
    return made;
}

/* The name of a PartitionedCall is uninformative, so only the scope around it is used. */
static struct bytes scope_of_call(struct inliner *in, const struct frame *f, const struct node *call)
{
    const char *const last = path_base(call->name->text);
    struct buffer scope = {0};
    buffer_add(&scope, f->scope);
    if (strstr(last, "PartitionedCall"))
        buffer_add(&scope, bytes_at(call->name->text, (size_t)(last - call->name->text)));
    else
        buffer_printf(&scope, "%s/", call->name->text);
    const struct bytes copy = arena_copy(&in->scratch, buffer_bytes(&scope));
    buffer_free(&scope);
    return copy;
}

static bool can_afford(struct inliner *in, const struct body *callee, size_t scope_len)
{
    if (in->items > LIMIT_INLINED_ITEMS || in->name_bytes > LIMIT_MADE_NAME_BYTES)
        return false;
    in->items++;
    in->name_bytes += scope_len;
    for (const struct node *n = callee->nodes; n < callee->nodes + callee->node_count; n++) {
        in->items += 1 + (size_t)n->input_count + n->output_count;
        in->name_bytes += scope_len + n->name->len;
    }
    return in->items <= LIMIT_INLINED_ITEMS && in->name_bytes <= LIMIT_MADE_NAME_BYTES;
}

/* NULL if the node is not a call that is inlined. */
static struct frame *frame_called(struct inliner *in, struct frame *f, const struct node *n)
{
    struct slot *const slot = slot_of(f, n);
    const struct body *const callee = slot->is_decided ? NULL : node_callee(in->graph, n);
    slot->is_decided = true;
    bool inlines = callee && f->depth < LIMIT_INLINED_DEPTH && n->input_count >= callee->def->signature.input_count &&
                   n->output_count == callee->def->signature.output_count;
    for (const struct frame *above = f; inlines && above; above = above->caller)
        inlines = above->body != callee;
    if (inlines && can_afford(in, callee, f->scope.len + n->name->len))
        slot->callee = frame_create(in, (struct frame){callee, f, n, scope_of_call(in, f, n), f->depth + 1});
    else if (inlines)
        error_set(&in->out.warning, "its calls are past the limit for inlining; some stay calls");
    return slot->callee;
}

static uint32_t place_of(struct inliner *in, struct frame *f, const struct node *n)
{
    struct slot *const slot = slot_of(f, n);
    if (!slot->place) {
        VEC_PUSH(&in->copies, (struct copy){f, n});
        slot->place = (uint32_t)in->copies.len;
    }
    return slot->place - 1;
}

/* Resolves an edge through function arguments and results. False for a control edge whose source is inlined away. */
static bool resolve(struct inliner *in, struct frame *f, const struct edge *e, struct edge_def *out)
{
    *out = (struct edge_def){e->written, UNRESOLVED, UNRESOLVED, e->is_control};
    /* Functions that only pass their arguments on can form a cycle. */
    for (int steps = 4 * LIMIT_INLINED_DEPTH; steps && e->from; steps--) {
        struct frame *const callee = frame_called(in, f, e->from);
        if (out->is_control && (callee || !e->from->def))
            return false;
        if (!e->from->def) {
            e = &f->call->inputs[e->from->argument];
            f = f->caller;
        } else if (callee && e->tensor) {
            e = &callee->body->results[e->tensor->index];
            f = callee;
        } else {
            out->node = callee ? UNRESOLVED : place_of(in, f, e->from);
            out->output = e->tensor ? e->tensor->index : UNRESOLVED;
            break;
        }
    }
    return true;
}

/* Names at the top level stay as they are. */
static const struct name *unique_name(struct inliner *in, struct copy c)
{
    if (!c.frame->caller)
        return c.node->name;
    struct buffer text = {0};
    buffer_add(&text, c.frame->scope);
    buffer_add(&text, name_bytes(c.node->name));
    const size_t len = text.len;
    const struct name *name = name_intern(buffer_bytes(&text));
    uint32_t *const earlier = map_get(&in->uses, map_key(name));
    uint32_t *const count = earlier ? earlier : ARENA_NEW(&in->scratch, uint32_t, 1);
    map_put(&in->uses, map_key(name), count);
    for (bool taken = earlier; taken || map_get(&in->graph->bodies[0].nodes_by_name, map_key(name));) {
        buffer_truncate(&text, len);
        buffer_printf(&text, "_%" PRIu32, ++*count);
        name = name_intern(buffer_bytes(&text));
        taken = map_get(&in->uses, map_key(name));
    }
    if (!map_get(&in->uses, map_key(name)))
        map_put(&in->uses, map_key(name), ARENA_NEW(&in->scratch, uint32_t, 1));
    buffer_free(&text);
    return name;
}

static void keep_function(struct inliner *in, const struct name *name)
{
    const struct body *const body = map_get(&in->graph->bodies_by_name, map_key(name));
    if (body && !map_get(&in->kept_functions, map_key(name))) {
        map_put_const(&in->kept_functions, map_key(name), body);
        VEC_PUSH(&in->out.functions, *body->def);
    }
}

static void keep_functions_of(struct inliner *in, const struct node_def *n)
{
    keep_function(in, n->op);
    for (const struct attr *attr = n->attrs.at; attr && attr < n->attrs.at + n->attrs.len; attr++)
        for (size_t i = 0; attr->kind == ATTR_FUNCTION && i < attr->count; i++)
            keep_function(in, attr->items[i].function);
}

static struct node_def copy_node(struct inliner *in, struct copy c)
{
    struct frame *const callee = frame_called(in, c.frame, c.node);
    const struct edge *const edges = callee ? callee->body->results : c.node->inputs;
    const uint32_t count = callee ? c.node->output_count : c.node->input_count;
    struct node_def n = *c.node->def;
    n.name = unique_name(in, c);
    n.inputs = ARENA_NEW(&in->out.arena, struct edge_def, count);
    n.input_count = 0;
    for (uint32_t i = 0; i < count; i++)
        n.input_count += resolve(in, callee ? callee : c.frame, &edges[i], &n.inputs[n.input_count]);
    if (callee) {
        n.op = name_of("IdentityN");
        n.traits = op_traits_of(n.op, &in->traits, &in->scratch);
        n.signature = NULL;
        n.attrs = (struct attrs){0};
    }
    keep_functions_of(in, &n);
    return n;
}

static void copy_wanted(struct inliner *in, const struct name *signature)
{
    const struct body *const top = in->graph->bodies;
    struct frame *const frame = frame_create(in, (struct frame){top});
    for (size_t i = 0; !signature && i < top->node_count; i++)
        place_of(in, frame, &top->nodes[i]);
    VEC_EACH (i, &in->graph->ports) {
        const struct port *const port = &in->graph->ports.at[i];
        if (signature && port->def.signature != signature)
            continue;
        VEC_PUSH(&in->out.ports, port->def);
        if (port->item.node)
            place_of(in, frame, port->item.node);
    }
    /* Both lists grow as they are walked. */
    VEC_EACH (i, &in->copies) {
        const struct node_def copy = copy_node(in, in->copies.at[i]);
        VEC_PUSH(&in->out.nodes, copy);
    }
    VEC_EACH (i, &in->out.functions)
        for (size_t j = 0; j < in->out.functions.at[i].node_count; j++)
            keep_functions_of(in, &in->out.functions.at[i].nodes[j]);
}

/* Also copies checkpoint keys and trainability, since the saver that they come from may have been pruned. */
static void note_origins(const struct inliner *in, struct graph *flat)
{
    for (struct node *n = flat->bodies[0].nodes; n < flat->bodies[0].nodes + flat->bodies[0].node_count; n++) {
        n->origin = in->copies.at[n->def - flat->def.nodes.at].node;
        n->checkpoint_key = n->origin->checkpoint_key;
        n->is_trainable = n->origin->is_trainable;
    }
    for (struct body *body = flat->bodies + 1; body < flat->bodies + flat->body_count; body++) {
        const struct body *const original = map_get(&in->kept_functions, map_key(body->name));
        for (size_t i = 0; i < body->node_count; i++)
            body->nodes[i].origin = &original->nodes[i];
    }
}

struct graph *graph_inline_fixed(const struct graph *g, const struct name *signature, const fixed_shapes *shapes)
{
    struct inliner in = {g, {.dialect = g->def.dialect, .producer = g->def.producer}};
    copy_wanted(&in, signature);
    if (shapes->len)
        fixed_shapes_apply(shapes, &in.out);
    struct graph *const flat = graph_link(&in.out);
    note_origins(&in, flat);
    arena_free(&in.scratch);
    VEC_FREE(&in.copies);
    map_free(&in.uses);
    map_free(&in.traits);
    map_free(&in.kept_functions);
    return flat;
}

struct graph *graph_inline(const struct graph *g, const struct name *signature)
{
    return graph_inline_fixed(g, signature, &(fixed_shapes){0});
}

bool graph_is_flat(const struct graph *g)
{
    for (size_t i = 0; g->body_count > 1 && i < g->bodies[0].node_count; i++)
        if (node_callee(g, &g->bodies[0].nodes[i]))
            return false;
    return true;
}

const struct name *graph_main_signature(const struct graph *g)
{
    static const char *const liked[] = {"predict", "serve", "serving_default"};
    const struct name *best = NULL;
    size_t best_score = 0;
    VEC_EACH (i, &g->ports) {
        const struct port_def *const port = &g->ports.at[i].def;
        size_t score = port->signature && port->is_output && !bytes_starts(name_bytes(port->signature), "__");
        for (size_t j = 0; score && j < COUNT_OF(liked); j++)
            score = name_is(port->signature, liked[j]) ? 2 + j : score;
        best = score > best_score ? port->signature : best;
        best_score = MAX(best_score, score);
    }
    return best;
}
