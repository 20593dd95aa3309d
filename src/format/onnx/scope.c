#include "format/onnx/scope.h"
#include "format/onnx/torch_export.h"

#include "base/limits.h"

void scope_free(struct onnx_scope *s)
{
    map_free(&s->values);
    map_free(&s->stated);
    VEC_FREE(&s->nodes);
    VEC_FREE(&s->arguments);
}

void scope_define(struct onnx_scope *s, const struct name *name, struct onnx_value value)
{
    if (name && name->len)
        map_put(&s->values, map_key(name), memcpy(arena_alloc(&s->im->scratch, sizeof value), &value, sizeof value));
}

const struct onnx_value *scope_find(const struct onnx_scope *s, const struct name *name)
{
    const struct onnx_value *found = NULL;
    for (; s && !found; s = s->outer)
        found = map_get(&s->values, map_key(name));
    return found;
}

static uint32_t capture(struct onnx_scope *s, const struct name *name)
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

struct edge_def scope_edge_from(struct onnx_scope *s, const struct name *name, struct value_type *type)
{
    const struct onnx_value *const v = scope_find(s, name);
    const uint32_t first_argument = (uint32_t)s->nodes.len;
    *type = v ? v->type : (struct value_type){0};
    if (!v || v->from == LEFT_OUT)
        return (struct edge_def){v ? bytes_of("") : name_bytes(name), UNRESOLVED, UNRESOLVED};
    if (v != map_get(&s->values, map_key(name)))
        return (struct edge_def){name_bytes(name), first_argument + (uint32_t)s->arguments.len + capture(s, name), 0};
    return (struct edge_def){name_bytes(name), v->position + (v->from == FROM_ARGUMENT ? first_argument : 0),
                             v->output};
}

const struct name *onnx_body_name(struct importer *im, const struct name *owner, const struct name *key)
{
    struct buffer text = {0};
    buffer_printf(&text, "%.200s%s%.200s", owner->text, key ? "/" : "", key ? key->text : "");
    const struct name *const wanted = name_intern(buffer_bytes(&text));
    size_t *const earlier = map_get(&im->body_names, map_key(wanted));
    size_t *const count = earlier ? earlier : ARENA_NEW(&im->scratch, size_t, 1);
    map_put(&im->body_names, map_key(wanted), count);
    /* A copy of a function is always numbered, so that its name differs from its op's. */
    if (++*count > 1 || !key)
        buffer_printf(&text, "#%zu", *count);
    return name_of_buffer(&text);
}

size_t less_trailing_gaps(const ProtobufCBinaryData *names, size_t count)
{
    while (count && !names[count - 1].len)
        count--;
    return count;
}

void scope_declare_node(struct onnx_scope *s, const Pb__OnnxNode *m, size_t index)
{
    struct importer *const im = s->im;
    struct node_def n = {onnx_name(im, m->name), onnx_op_name(im, m->domain, m->op, m->overload),
                         .op_version = s->version};
    if (!n.name->len)
        n.name = name_format("%.200s_%zu", onnx_name(im, m->op)->text, index);
    n.scoped_name = im->call_depth ? NULL : export_scoped_name(m, n.name);
    n.traits = op_traits_in(DIALECT_ONNX, n.op, &im->traits, &im->scratch);
    const bool counts_outputs = op_has(n.traits, OP_BRANCHES) || op_has(n.traits, OP_LOOPS) || name_is(n.op, "Split");
    graph_def_add_outputs(im->graph, &n, counts_outputs ? m->n_outputs : less_trailing_gaps(m->outputs, m->n_outputs));
    for (uint32_t i = 0; i < n.output_count; i++) {
        const struct name *const name = m->outputs[i].len ? onnx_name(im, m->outputs[i]) : NULL;
        const Pb__OnnxType *const stated = map_get(&s->stated, map_key(name));
        const struct value_type type = onnx_value_type(stated);
        n.outputs[i] = (struct output_def){name, onnx_shape(stated, false, &im->graph->arena), type.dtype};
        scope_define(s, name, (struct onnx_value){FROM_NODE, (uint32_t)s->nodes.len, i, type});
    }
    VEC_PUSH(&s->nodes, n);
    im->copied_bytes +=
        im->call_depth ? 2 * sizeof n + (m->n_inputs + m->n_outputs + m->n_attrs) * sizeof *n.outputs : 0;
}

static void declare_initializer(struct onnx_scope *s, const struct name *name, const struct tensor *t)
{
    scope_define(s, name, (struct onnx_value){FROM_NODE, (uint32_t)s->nodes.len, 0, {t->dtype}});
    const struct node_def n = graph_def_held(s->im->graph, name_of("Initializer"), name, t);
    VEC_PUSH(&s->nodes, n);
    s->im->copied_bytes += s->im->call_depth ? 4 * sizeof n : 0;
}

void scope_declare_graph(struct onnx_scope *s, const Pb__OnnxGraph *m)
{
    for (size_t i = 0; i < m->n_values + m->n_outputs; i++) {
        const Pb__OnnxValue *const v = i < m->n_values ? m->values[i] : m->outputs[i - m->n_values];
        if (v->type && v->name.len)
            map_put(&s->stated, map_key(onnx_name(s->im, v->name)), v->type);
    }
    for (size_t i = 0; i < m->n_nodes; i++)
        scope_declare_node(s, m->nodes[i], i);
    for (size_t i = 0; i < m->n_initializers; i++)
        declare_initializer(s, onnx_name(s->im, m->initializers[i]->name), onnx_tensor(s->im, m->initializers[i]));
    for (size_t i = 0; i < m->n_sparse_initializers; i++)
        if (m->sparse_initializers[i]->values)
            declare_initializer(s, onnx_name(s->im, m->sparse_initializers[i]->values->name),
                                onnx_sparse_tensor(s->im, m->sparse_initializers[i]));
}

void scope_declare_argument(struct onnx_scope *s, struct output_def argument, struct value_type type, bool is_left_out)
{
    scope_define(s, argument.name,
                 (struct onnx_value){is_left_out ? LEFT_OUT : FROM_ARGUMENT, (uint32_t)s->arguments.len, 0, type});
    VEC_PUSH(&s->arguments, argument);
}

struct made_body scope_start_body(struct onnx_scope *s, const struct name *name, const ProtobufCBinaryData *results,
                                  size_t count)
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
        made.def.results[i] = scope_edge_from(s, outputs[i].name, &made.result_types[i]);
        outputs[i].type = made.result_types[i].dtype;
    }
    made.def.signature.input_count = s->arguments.len;
    made.def.arguments = ARENA_NEW(&s->im->scratch, struct output_def, s->arguments.len);
    VEC_EACH (i, &s->arguments)
        made.def.arguments[i] = s->arguments.at[i];
    return made;
}

void scope_finish_body(struct onnx_scope *outer, struct function_def f, const struct captures *captures)
{
    enum { TENSORS_TO_AN_ARGUMENT = 8 }; /* it is a node too */
    struct graph_def *const g = outer->im->graph;
    const size_t own = f.signature.input_count;
    const size_t cost = captures->names.len * TENSORS_TO_AN_ARGUMENT;
    const bool fits = !cost || g->spent.tensors + cost <= LIMIT_GRAPH_TENSORS;
    g->spent.tensors += fits ? cost : 0;
    const size_t count = own + (fits ? captures->names.len : 0);
    if (!fits)
        error_set(&g->warning, "what its subgraphs use is past the limit of %d tensors; the rest is not connected",
                  LIMIT_GRAPH_TENSORS / TENSORS_TO_AN_ARGUMENT);
    struct output_def *const arguments = ARENA_NEW(&g->arena, struct output_def, count);
    struct arg_def *const inputs = ARENA_NEW(&g->arena, struct arg_def, count);
    for (size_t i = 0; i < count; i++) {
        const struct name *const name = i < own ? NULL : captures->names.at[i - own];
        arguments[i] =
            i < own ? f.arguments[i] : (struct output_def){name, .dtype = scope_find(outer, name)->type.dtype};
        inputs[i] = (struct arg_def){arguments[i].name, .type = arguments[i].dtype};
    }
    f.arguments = arguments;
    f.signature.inputs = inputs;
    f.signature.input_count = count;
    VEC_PUSH(&g->functions, f);
    outer->im->copied_bytes += outer->im->call_depth ? (count + f.signature.output_count + 4) * 2 * sizeof *inputs : 0;
}
