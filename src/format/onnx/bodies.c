/* Connects the nodes of ONNX's graphs. A graph inside a node becomes a function. What it uses from around it becomes
 * its last arguments, and the last inputs of the node. */
#include "base/limits.h"
#include "format/onnx/scope.h"
#include "format/onnx/torch_export.h"

static void add_input(struct joint *j, const struct name *name)
{
    struct value_type type;
    const struct edge_def edge = scope_edge_from(j->scope, name, &type);
    VEC_PUSH(&j->inputs, edge);
    VEC_PUSH(&j->types, type);
}

static const struct name *add_graph(struct joint *j, const Pb__OnnxGraph *m, const struct name *key)
{
    struct importer *const im = j->scope->im;
    struct onnx_scope s = {im, j->scope, &j->captures, j->scope->passed, j->scope->defaults, j->scope->version};
    scope_declare_graph(&s, m);
    for (size_t i = 0; i < m->n_inputs; i++) {
        const struct name *const name = onnx_name(im, m->inputs[i]->name);
        struct value_type type = onnx_value_type(m->inputs[i]->type);
        if (!type.dtype && op_has(j->node->traits, OP_LOOPS) && m->n_inputs == j->types.len)
            type = j->types.at[i];
        if (!map_get(&s.values, map_key(name)))
            scope_declare_argument(
                &s, (struct output_def){name, onnx_shape(m->inputs[i]->type, false, &im->graph->arena), type.dtype},
                type, false);
    }
    scope_connect(&s, m->nodes, m->n_nodes);
    ProtobufCBinaryData *const results = ARENA_NEW(&im->scratch, ProtobufCBinaryData, m->n_outputs);
    for (size_t i = 0; i < m->n_outputs; i++)
        results[i] = m->outputs[i]->name;
    const struct made_body made = scope_start_body(&s, onnx_body_name(im, j->node->name, key), results, m->n_outputs);
    VEC_PUSH(&j->graphs, made);
    scope_free(&s);
    return made.def.signature.name;
}

/* False for one that refers to an attribute which the function's caller does not give. */
static bool take_attr(struct joint *j, const Pb__OnnxAttr *m, struct attr *out)
{
    struct onnx_scope *const s = j->scope;
    if (m->refers_to.len) {
        const char *const key = onnx_name(s->im, m->refers_to)->text;
        const struct attr *const given =
            attr_find(s->passed, key) ? attr_find(s->passed, key) : attr_find(s->defaults, key);
        *out = given ? *given : (struct attr){0};
        out->key = onnx_attr_key(s->im, m->name);
        return given != NULL;
    }
    union attr_item *items;
    *out = onnx_attr(s->im, m, &items);
    for (size_t i = 0; out->kind == ATTR_FUNCTION && i < out->count; i++)
        items[i].function = add_graph(j, out->is_list ? m->graphs[i] : m->graph, out->key);
    return true;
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
    const struct made_body *const callee = joint_callee(j, j->node->attrs);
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
        struct onnx_value *const v = map_get(&j->scope->values, map_key(n->outputs[i].name));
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
        struct node_def *const from =
            j->inputs.at[i].node < j->scope->nodes.len ? &j->scope->nodes.at[j->inputs.at[i].node] : NULL;
        if (!from || !op_has(from->traits, OP_VARIABLE))
            continue;
        from->is_folded = from->is_folded || export_is_folded(from, j->node->op);
        from->holds_parameters =
            onnx_takes_weight(j->node->op, i, from->holds_parameters) && from->variable.shape.rank && !from->is_folded;
        const union attr_item *const bits = i == 1 && name_is(j->node->op, "com.microsoft::MatMulNBits")
                                                ? node_def_item(j->node, "bits", ATTR_INT, 0)
                                                : NULL;
        if (bits && bits->integer > 0)
            from->weights_in_element = (uint8_t)(8 / bits->integer);
        if (!j->node->scoped_name && from->holds_parameters && !j->scope->im->call_depth)
            j->node->scoped_name = export_name_by_weight(from->name, j->node->name);
    }
}

static void connect_node(struct onnx_scope *s, struct node_def *n, const Pb__OnnxNode *m)
{
    struct joint j = {s, n};
    const size_t count = op_has(n->traits, OP_LOOPS) ? m->n_inputs : less_trailing_gaps(m->inputs, m->n_inputs);
    for (size_t i = 0; i < count; i++)
        add_input(&j, onnx_name(s->im, m->inputs[i]));
    const struct made_body *const callee = take_attrs(&j, m);
    VEC_EACH (i, &j.graphs)
        scope_finish_body(s, j.graphs.at[i].def, &j.captures);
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

void scope_connect(struct onnx_scope *s, Pb__OnnxNode *const *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        connect_node(s, &s->nodes.at[i], nodes[i]);
}

static struct port_def port_of(struct importer *im, const Pb__OnnxValue *v, bool is_output)
{
    return (struct port_def){.tensor = onnx_name(im, v->name),
                             .dtype = onnx_value_type(v->type).dtype,
                             .shape = onnx_shape(v->type, !is_output, &im->graph->arena),
                             .is_output = is_output};
}

void onnx_import_graph(struct importer *im, const Pb__OnnxGraph *graph, uint32_t version)
{
    struct onnx_scope s = {im, .version = version};
    scope_declare_graph(&s, graph);
    for (size_t i = 0; i < graph->n_inputs; i++) {
        const struct port_def port = port_of(im, graph->inputs[i], false);
        /* Older files list every initializer as an input too. */
        if (scope_find(&s, port.tensor))
            continue;
        scope_define(&s, port.tensor,
                     (struct onnx_value){FROM_NODE, (uint32_t)s.nodes.len, 0, onnx_value_type(graph->inputs[i]->type)});
        VEC_PUSH(&s.nodes, graph_def_input(im->graph, port.tensor, (struct handle){port.dtype, port.shape}));
        VEC_PUSH(&im->graph->ports, port);
    }
    scope_connect(&s, graph->nodes, graph->n_nodes);
    for (size_t i = 0; i < graph->n_outputs; i++)
        VEC_PUSH(&im->graph->ports, port_of(im, graph->outputs[i], true));
    VEC_EACH (i, &s.nodes)
        VEC_PUSH(&im->graph->nodes, s.nodes.at[i]);
    scope_free(&s);
}
