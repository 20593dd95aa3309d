/* ONNX's graphs as bodies of nodes.
 *
 * A graph inside a node becomes a function. What it uses from around it becomes its last arguments, and the last inputs
 * of the node. A function of the model is copied for each way in which it is called, since its types and attributes are
 * the caller's. */
#include "base/limits.h"
#include "format/onnx/importer.h"
#include "format/proto/message.h"

/* What a name stands for. */
struct value {
    enum { FROM_NODE, FROM_ARGUMENT, LEFT_OUT } from;
    uint32_t position, output;
    struct value_type type;
};

/* What the graphs of one node use from around them. */
struct captures {
    VEC(const struct name *) names;
    struct map places; /* a name -> its place among those, as a uint32_t */
};

struct scope {
    struct importer *im;
    struct scope *outer;       /* NULL for the model's graph, and for a function */
    struct captures *captures; /* likewise */
    struct attrs passed;       /* by the caller of the function that this is, or lies in */
    struct attrs defaults;     /* of that function */
    uint32_t version;
    struct map values; /* name -> struct value */
    struct map stated; /* name -> Pb__OnnxType */
    VEC(struct node_def) nodes;
    VEC(struct output_def) arguments;
};

/* A function, and the types that it gives. */
struct made_body {
    struct function_def def;
    struct value_type *result_types;
};

static void scope_free(struct scope *s)
{
    map_free(&s->values);
    map_free(&s->stated);
    VEC_FREE(&s->nodes);
    VEC_FREE(&s->arguments);
}

static void define(struct scope *s, const struct name *name, struct value value)
{
    if (name && name->len)
        map_put(&s->values, map_key(name), memcpy(arena_alloc(&s->im->scratch, sizeof value), &value, sizeof value));
}

static const struct value *find(const struct scope *s, const struct name *name)
{
    const struct value *found = NULL;
    for (; s && !found; s = s->outer)
        found = map_get(&s->values, map_key(name));
    return found;
}

static uint32_t capture(struct scope *s, const struct name *name)
{
    uint32_t *place = map_get(&s->captures->places, map_key(name));
    if (!place) {
        place = ARENA_NEW(&s->im->scratch, uint32_t, 1);
        *place = (uint32_t)s->captures->names.len;
        VEC_PUSH(&s->captures->names, name);
        map_put(&s->captures->places, map_key(name), place);
    }
    return *place;
}

/* All of the scope's nodes and own arguments must have been declared. */
static struct edge_def edge_from(struct scope *s, const struct name *name, struct value_type *type)
{
    const struct value *const v = find(s, name);
    const uint32_t first_argument = (uint32_t)s->nodes.len;
    *type = v ? v->type : (struct value_type){0};
    if (!v || v->from == LEFT_OUT)
        return (struct edge_def){v ? bytes_of("") : name_bytes(name), UNRESOLVED, UNRESOLVED};
    if (v != map_get(&s->values, map_key(name)))
        return (struct edge_def){name_bytes(name), first_argument + (uint32_t)s->arguments.len + capture(s, name), 0};
    return (struct edge_def){name_bytes(name), v->position + (v->from == FROM_ARGUMENT ? first_argument : 0), v->output};
}

static const struct name *unique_body_name(struct importer *im, const struct name *owner, const struct name *key)
{
    struct buffer text = {0};
    buffer_printf(&text, "%.200s%s%.200s", owner->text, key ? "/" : "", key ? key->text : "");
    const struct name *const wanted = name_intern(buffer_bytes(&text));
    size_t *const earlier = map_get(&im->body_names, map_key(wanted));
    size_t *const count = earlier ? earlier : ARENA_NEW(&im->scratch, size_t, 1);
    map_put(&im->body_names, map_key(wanted), count);
    /* A copy of a function is always numbered, since its op's name must not stand for it. */
    if (++*count > 1 || !key)
        buffer_printf(&text, "#%zu", *count);
    const struct name *const name = name_intern(buffer_bytes(&text));
    buffer_free(&text);
    return name;
}

static size_t less_trailing_gaps(const ProtobufCBinaryData *names, size_t count)
{
    while (count && !names[count - 1].len)
        count--;
    return count;
}

static void declare_node(struct scope *s, const Pb__OnnxNode *m, size_t index)
{
    struct importer *const im = s->im;
    struct node_def n = {onnx_name(im, m->name), onnx_op_name(im, m->domain, m->op, m->overload), .op_version = s->version};
    if (!n.name->len) {
        char *const text = xformat("%.200s_%zu", onnx_name(im, m->op)->text, index);
        n.name = name_of(text);
        free(text);
    }
    n.traits = op_traits_in(DIALECT_ONNX, n.op, &im->traits, &im->scratch);
    const bool counts_outputs = op_has(n.traits, OP_BRANCHES) || op_has(n.traits, OP_LOOPS) || name_is(n.op, "Split");
 graph_def_add_outputs(im->graph, &n, counts_outputs ? m->n_outputs : less_trailing_gaps(m->outputs, m->n_outputs));
    for (uint32_t i = 0; i < n.output_count; i++) {
        const struct name *const name = m->outputs[i].len ? onnx_name(im, m->outputs[i]) : NULL;
        const Pb__OnnxType *const stated = map_get(&s->stated, map_key(name));
        const struct value_type type = onnx_value_type(stated);
        n.outputs[i] = (struct output_def){name, onnx_shape(stated, false, &im->graph->arena), type.dtype};
        define(s, name, (struct value){FROM_NODE, (uint32_t)s->nodes.len, i, type});
    }
    VEC_PUSH(&s->nodes, n);
    im->copied_bytes += im->call_depth ? 2 * sizeof n + (m->n_inputs + m->n_outputs + m->n_attrs) * sizeof *n.outputs : 0;
}

static void declare_initializer(struct scope *s, const struct name *name, const struct tensor *t)
{
    define(s, name, (struct value){FROM_NODE, (uint32_t)s->nodes.len, 0, {t->dtype}});
    const struct node_def n = graph_def_held(s->im->graph, name_of("Initializer"), name, t);
    VEC_PUSH(&s->nodes, n);
    s->im->copied_bytes += s->im->call_depth ? 4 * sizeof n : 0;
}

/* The graph's nodes come first among the scope's. */
static void declare_graph(struct scope *s, const Pb__OnnxGraph *m)
{
    for (size_t i = 0; i < m->n_values + m->n_outputs; i++) {
        const Pb__OnnxValue *const v = i < m->n_values ? m->values[i] : m->outputs[i - m->n_values];
        if (v->type && v->name.len)
            map_put(&s->stated, map_key(onnx_name(s->im, v->name)), v->type);
    }
    for (size_t i = 0; i < m->n_nodes; i++)
        declare_node(s, m->nodes[i], i);
    for (size_t i = 0; i < m->n_initializers; i++)
        declare_initializer(s, onnx_name(s->im, m->initializers[i]->name), onnx_tensor(s->im, m->initializers[i]));
    for (size_t i = 0; i < m->n_sparse_initializers; i++)
        if (m->sparse_initializers[i]->values)
            declare_initializer(s, onnx_name(s->im, m->sparse_initializers[i]->values->name),
                                onnx_sparse_tensor(s->im, m->sparse_initializers[i]));
}

static void declare_argument(struct scope *s, struct output_def argument, struct value_type type, bool is_left_out)
{
    define(s, argument.name, (struct value){is_left_out ? LEFT_OUT : FROM_ARGUMENT, (uint32_t)s->arguments.len, 0, type});
    VEC_PUSH(&s->arguments, argument);
}

static void connect_nodes(struct scope *s, Pb__OnnxNode *const *nodes, size_t count);


/* Its arguments are added by finish_body. */
static struct made_body start_body(struct scope *s, const struct name *name, const ProtobufCBinaryData *results, size_t count)
{
    struct arena *const arena = &s->im->graph->arena;
    struct arg_def *const outputs = ARENA_NEW(arena, struct arg_def, count);
    struct made_body made = {{{name, .outputs = outputs, .output_count = count},
                              ARENA_NEW(arena, struct node_def, s->nodes.len),
                              s->nodes.len,
                              .results = ARENA_NEW(arena, struct edge_def, count)},
                             ARENA_NEW(&s->im->scratch, struct value_type, count)};
    VEC_EACH (i, &s->nodes)
        made.def.nodes[i] = s->nodes.at[i];
    for (size_t i = 0; i < count; i++) {
        outputs[i].name = onnx_name(s->im, results[i]);
        made.def.results[i] = edge_from(s, outputs[i].name, &made.result_types[i]);
        outputs[i].type = made.result_types[i].dtype;
    }
    made.def.signature.input_count = s->arguments.len;
    made.def.arguments = ARENA_NEW(&s->im->scratch, struct output_def, s->arguments.len);
    VEC_EACH (i, &s->arguments)
        made.def.arguments[i] = s->arguments.at[i];
    return made;
}

/* `outer` is the scope that the captures are from. */
static void finish_body(struct scope *outer, struct function_def f, const struct captures *captures)
{
    struct graph_def *const g = outer->im->graph;
    const size_t own = f.signature.input_count;
    const bool fits = (g->spent.tensors += captures->names.len) <= LIMIT_GRAPH_TENSORS || !captures->names.len;
    const size_t count = own + (fits ? captures->names.len : 0);
    if (!fits)
        error_set(&g->warning, "what its subgraphs use is past the limit of %d tensors; the rest is not connected", LIMIT_GRAPH_TENSORS);
    struct output_def *const arguments = ARENA_NEW(&g->arena, struct output_def, count);
    struct arg_def *const inputs = ARENA_NEW(&g->arena, struct arg_def, count);
    for (size_t i = 0; i < count; i++) {
        const struct name *const name = i < own ? NULL : captures->names.at[i - own];
        arguments[i] = i < own ? f.arguments[i] : (struct output_def){name, .dtype = find(outer, name)->type.dtype};
        inputs[i] = (struct arg_def){arguments[i].name, .type = arguments[i].dtype};
    }
    f.arguments = arguments;
    f.signature.inputs = inputs;
    f.signature.input_count = count;
    VEC_PUSH(&g->functions, f);
    outer->im->copied_bytes += outer->im->call_depth ? (count + f.signature.output_count + 4) * 2 * sizeof *inputs : 0;
}

/* A node that is being connected. */
struct joint {
    struct scope *scope;
    struct node_def *node;
    VEC(struct edge_def) inputs;
    VEC(struct value_type) types; /* of those */
    struct captures captures;
    VEC(struct made_body) graphs;
};

static void add_input(struct joint *j, const struct name *name)
{
    struct value_type type;
    const struct edge_def edge = edge_from(j->scope, name, &type);
    VEC_PUSH(&j->inputs, edge);
    VEC_PUSH(&j->types, type);
}

static const struct name *add_graph(struct joint *j, const Pb__OnnxGraph *m, const struct name *key)
{
    struct importer *const im = j->scope->im;
    struct scope s = {im, j->scope, &j->captures, j->scope->passed, j->scope->defaults, j->scope->version};
    declare_graph(&s, m);
    for (size_t i = 0; i < m->n_inputs; i++) {
        const struct name *const name = onnx_name(im, m->inputs[i]->name);
        struct value_type type = onnx_value_type(m->inputs[i]->type);
        if (!type.dtype && op_has(j->node->traits, OP_LOOPS) && m->n_inputs == j->types.len)
            type = j->types.at[i];
        if (!map_get(&s.values, map_key(name)))
            declare_argument(&s, (struct output_def){name, onnx_shape(m->inputs[i]->type, false, &im->graph->arena), type.dtype},
                             type, false);
    }
    connect_nodes(&s, m->nodes, m->n_nodes);
    ProtobufCBinaryData *const results = ARENA_NEW(&im->scratch, ProtobufCBinaryData, m->n_outputs);
    for (size_t i = 0; i < m->n_outputs; i++)
        results[i] = m->outputs[i]->name;
    const struct made_body made = start_body(&s, unique_body_name(im, j->node->name, key), results, m->n_outputs);
    VEC_PUSH(&j->graphs, made);
    scope_free(&s);
    return made.def.signature.name;
}

/* False for one that refers to an attribute which the function's caller does not give. */
static bool take_attr(struct joint *j, const Pb__OnnxAttr *m, struct attr *out)
{
    struct scope *const s = j->scope;
    if (m->refers_to.len) {
        const char *const key = onnx_name(s->im, m->refers_to)->text;
        const struct attr *const given = attr_find(s->passed, key) ? attr_find(s->passed, key) : attr_find(s->defaults, key);
        *out = given ? *given : (struct attr){0};
        out->key = onnx_name(s->im, m->name);
        return given != NULL;
    }
    union attr_item *items;
    *out = onnx_attr(s->im, m, &items);
    for (size_t i = 0; out->kind == ATTR_FUNCTION && i < out->count; i++)
        items[i].function = add_graph(j, out->is_list ? m->graphs[i] : m->graph, out->key);
    return true;
}

/* Calls with the same hash can share a copy of the function. */
static uint64_t hash_call(const struct joint *j, struct attrs attrs)
{
    struct buffer key = {0};
    buffer_printf(&key, "%p %u %zu", (const void *)j->node->op, j->node->output_count, j->inputs.len);
    VEC_EACH (i, &j->inputs)
        buffer_printf(&key, " %d %d %d", !j->inputs.at[i].written.len, j->types.at[i].dtype, j->types.at[i].element);
    for (const struct attr *a = attrs.at; a < attrs.at + attrs.len; a++) {
        buffer_printf(&key, " %p %d %d %u:", (const void *)a->key, a->kind, a->is_list, a->count);
        for (size_t i = 0; i < a->count; i++) {
            const uint64_t text = a->kind == ATTR_STRING ? name_hash(a->items[i].text) : 0;
            buffer_add(&key, bytes_at(a->kind == ATTR_STRING ? (const void *)&text : &a->items[i], sizeof text));
            j->scope->im->copied_bytes += j->scope->im->call_depth && a->kind == ATTR_STRING ? a->items[i].text.len : 0;
        }
    }
    const uint64_t hash = name_hash(buffer_bytes(&key));
    j->scope->im->copied_bytes += j->scope->im->call_depth ? key.len : 0;
    buffer_free(&key);
    return hash;
}

static struct attrs defaults_of(struct importer *im, const Pb__OnnxFunction *f)
{
    struct attr *const attrs = ARENA_NEW(&im->scratch, struct attr, f->n_defaults);
    size_t count = 0;
    for (size_t i = 0; i < f->n_defaults; i++) {
        union attr_item *items;
        attrs[count] = onnx_attr(im, f->defaults[i], &items);
        count += attrs[count].kind != ATTR_FUNCTION;
    }
    return attrs_sort(attrs, count);
}

static struct made_body copy_function(struct joint *j, const Pb__OnnxFunction *f, struct attrs passed)
{
    struct importer *const im = j->scope->im;
    struct scope s = {im, .passed = passed, .defaults = defaults_of(im, f),
                      .version = onnx_version_of(f->op_sets, f->n_op_sets, j->scope->version)};
    im->call_depth++;
    im->copied_bytes += protobuf_c_message_get_packed_size(&f->base) * sizeof(union attr_item);
    for (size_t i = 0; i < f->n_nodes; i++)
        declare_node(&s, f->nodes[i], i);
    for (size_t i = 0; i < f->n_inputs; i++) {
        const struct name *const name = onnx_name(im, f->inputs[i]);
        if (i < j->inputs.len)
            declare_argument(&s, (struct output_def){name, .dtype = j->types.at[i].dtype}, j->types.at[i], !j->inputs.at[i].written.len);
        else
            define(&s, name, (struct value){LEFT_OUT});
    }
    connect_nodes(&s, f->nodes, f->n_nodes);
    const struct made_body made = start_body(&s, unique_body_name(im, j->node->op, NULL), f->outputs,
                                             MIN(f->n_outputs, j->node->output_count));
    finish_body(&s, made.def, &(struct captures){0});
    im->call_depth--;
    scope_free(&s);
    return made;
}

/* NULL if the op is no function of the model, or a limit is reached. */
static const struct made_body *function_called(struct joint *j, struct attrs passed)
{
    struct importer *const im = j->scope->im;
    const Pb__OnnxFunction *const f = map_get(&im->functions, map_key(j->node->op));
    if (!f)
        return NULL;
    if (im->call_depth >= LIMIT_ONNX_CALL_DEPTH || im->copied_bytes > LIMIT_ONNX_COPIED_BYTES) {
        error_set(&im->graph->warning, "its functions are past the limits of %d calls deep or 256 MiB; some are left out",
                  LIMIT_ONNX_CALL_DEPTH);
        return NULL;
    }
    const uint64_t hash = hash_call(j, passed);
    struct made_body *copy = map_get(&im->copies, hash);
    if (!copy) {
        copy = ARENA_NEW(&im->scratch, struct made_body, 1);
        *copy = copy_function(j, f, passed);
        map_put(&im->copies, hash, copy);
    }
    return copy;
}

/* Returns the function that the node calls, or NULL. */
static const struct made_body *take_attrs(struct joint *j, const Pb__OnnxNode *m)
{
    struct importer *const im = j->scope->im;
    struct attr *const attrs = ARENA_NEW(&im->graph->arena, struct attr, m->n_attrs + 1);
    size_t count = 0;
    for (size_t i = 0; i < m->n_attrs && im->copied_bytes <= 2 * (size_t)LIMIT_ONNX_COPIED_BYTES; i++)
        if (take_attr(j, m->attrs[i], &attrs[count]))
            onnx_attr_settle(im, j->node->op, &attrs[count++]);
    j->node->attrs = attrs_sort(attrs, count);
    const struct made_body *const callee = function_called(j, j->node->attrs);
    if (callee) {
        union attr_item *const item = ARENA_NEW(&im->graph->arena, union attr_item, 1);
        item->function = callee->def.signature.name;
        attrs[j->node->attrs.len] = (struct attr){name_of("f"), item, 1, .kind = ATTR_FUNCTION};
        j->node->attrs = attrs_sort(attrs, j->node->attrs.len + 1);
        j->node->traits = (struct op_traits){UINT64_C(1) << OP_CALLS};
    }
    return callee;
}

static void give_types(const struct joint *j, const struct made_body *callee)
{
    const struct node_def *const n = j->node;
    const bool runs_graph = j->graphs.len && (op_has(n->traits, OP_BRANCHES) || op_has(n->traits, OP_LOOPS));
    const struct made_body *const body = runs_graph ? j->graphs.at : callee;
    const size_t first = runs_graph && name_is(n->op, "Loop"); /* after the condition */
    for (size_t i = 0; i < n->output_count; i++) {
        struct value *const v = map_get(&j->scope->values, map_key(n->outputs[i].name));
        const struct value_type type = !body ? onnx_output_type(n, j->types.at, i)
                                       : first + i < body->def.signature.output_count ? body->result_types[first + i]
                                                                                      : (struct value_type){0};
        if (n->outputs[i].dtype)
            continue;
        n->outputs[i].dtype = type.dtype;
        if (v)
            v->type = type;
    }
}

static void mark_weights(const struct joint *j)
{
    VEC_EACH (i, &j->inputs) {
        struct node_def *const from = j->inputs.at[i].node < j->scope->nodes.len ? &j->scope->nodes.at[j->inputs.at[i].node] : NULL;
        if (from && op_has(from->traits, OP_VARIABLE))
            from->holds_parameters = onnx_takes_weight(j->node->op, i, from->holds_parameters) && from->variable.shape.rank;
    }
}

static void connect_node(struct scope *s, struct node_def *n, const Pb__OnnxNode *m)
{
    struct joint j = {s, n};
    const size_t count = op_has(n->traits, OP_LOOPS) ? m->n_inputs : less_trailing_gaps(m->inputs, m->n_inputs);
    for (size_t i = 0; i < count; i++)
        add_input(&j, onnx_name(s->im, m->inputs[i]));
    const struct made_body *const callee = take_attrs(&j, m);
    VEC_EACH (i, &j.graphs)
        finish_body(s, j.graphs.at[i].def, &j.captures);
    VEC_EACH (i, &j.captures.names)
        add_input(&j, j.captures.names.at[i]);
    n->inputs = ARENA_NEW(&s->im->graph->arena, struct edge_def, j.inputs.len);
    n->input_count = (uint32_t)j.inputs.len;
    n->captured_count = (uint32_t)j.captures.names.len;
    VEC_EACH (i, &j.inputs)
        n->inputs[i] = j.inputs.at[i];
    give_types(&j, callee);
    mark_weights(&j);
    VEC_FREE(&j.inputs);
    VEC_FREE(&j.types);
    VEC_FREE(&j.graphs);
    VEC_FREE(&j.captures.names);
    map_free(&j.captures.places);
}

static void connect_nodes(struct scope *s, Pb__OnnxNode *const *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        connect_node(s, &s->nodes.at[i], nodes[i]);
}

static struct port_def port_of(struct importer *im, const Pb__OnnxValue *v, bool is_output)
{
    return (struct port_def){.tensor = onnx_name(im, v->name),
                             .dtype = onnx_value_type(v->type).dtype,
                             .shape = onnx_shape(v->type, true, &im->graph->arena),
                             .is_output = is_output};
}

void onnx_import_graph(struct importer *im, const Pb__OnnxGraph *graph, uint32_t version)
{
    struct scope s = {im, .version = version};
    declare_graph(&s, graph);
    for (size_t i = 0; i < graph->n_inputs; i++) {
        const struct port_def port = port_of(im, graph->inputs[i], false);
        /* Older files list every initializer as an input too. */
        if (find(&s, port.tensor))
            continue;
        define(&s, port.tensor, (struct value){FROM_NODE, (uint32_t)s.nodes.len, 0, onnx_value_type(graph->inputs[i]->type)});
        VEC_PUSH(&s.nodes, graph_def_input(im->graph, port.tensor, (struct handle){port.dtype, port.shape}));
        VEC_PUSH(&im->graph->ports, port);
    }
    connect_nodes(&s, graph->nodes, graph->n_nodes);
    for (size_t i = 0; i < graph->n_outputs; i++)
        VEC_PUSH(&im->graph->ports, port_of(im, graph->outputs[i], true));
    VEC_EACH (i, &s.nodes)
        VEC_PUSH(&im->graph->nodes, s.nodes.at[i]);
    scope_free(&s);
}
