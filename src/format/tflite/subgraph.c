/* A subgraph as nodes. Its ops have no names, so each takes one from its first output. */
#include "base/distinct_name.h"
#include "base/limits.h"
#include "data/quantization.h"
#include "format/tflite/reader.h"

#include <ctype.h>

/* The cost of each towards LIMIT_TFLITE_BYTES, with what linking adds. */
enum { NODE_BYTES = 320, TENSOR_BYTES = 160, EDGE_BYTES = 72 };

struct slot {
    struct output_def type;
    struct edge_def source;
    bool has_source;
};

struct import {
    struct lite_reader *reader;
    struct lite_body *body;
    struct flat_table subgraph;
    struct flat_vector tensors;
    struct slot *slots; /* one for each tensor */
    size_t first_node;
};

/* Until all the nodes are added, positions from this one up denote arguments. */
#define FIRST_ARGUMENT (UINT32_MAX / 2)

static const struct name *numbered(const char *word, size_t number)
{
    return name_format("%.100s_%zu", word, number);
}

/* NULL if there is no such tensor. */
static struct slot *slot_at(struct import *im, int32_t index)
{
    if (index >= 0 && (uint32_t)index < im->tensors.count)
        return &im->slots[index];
    if (index != OMITTED_INPUT)
        flat_fail(&im->reader->fb, "damaged: it refers to tensor %d of a subgraph that has %u", index,
                  im->tensors.count);
    return NULL;
}

static struct flat_table table_of(struct import *im, const struct slot *s)
{
    return flat_table_at(&im->reader->fb, im->tensors, (size_t)(s - im->slots));
}

/* Names are optional, and need not differ. */
static struct output_def give(struct import *im, struct slot *s, size_t node, size_t output)
{
    struct output_def type = s->type;
    lite_afford(im->reader, 2 * (uint64_t)type.name->len + TENSOR_BYTES);
    type.name = distinct_name(&im->body->tensor_names, &im->body->scratch,
                              type.name->len ? type.name : numbered("tensor", (size_t)(s - im->slots)));
    if (!s->has_source)
        *s = (struct slot){type, {name_bytes(type.name), (uint32_t)node, (uint32_t)output}, true};
    return type;
}

/* The converter joins the names of the ops that it fused, and names a result as `call:0`. */
static const struct name *op_name_from(const struct name *tensor)
{
    struct bytes rest = name_bytes(tensor);
    struct bytes name = bytes_cut(&rest, ';');
    size_t len = name.len;
    while (len && isdigit(name.data[len - 1]))
        len--;
    name.len = len && len < name.len && name.data[len - 1] == ':' ? len - 1 : name.len;
    return name.len ? name_intern(name) : tensor;
}

/* `attrs` has room for one more. The scale is an attribute too, so that a comparison sees it. */
static void add_node(struct import *im, struct node_def n, struct attr *attrs)
{
    struct arena *const arena = &im->reader->graph.arena;
    if (n.output_count && n.outputs->quantization) {
        struct buffer text = {0};
        union attr_item *const item = ARENA_NEW(arena, union attr_item, 1);
        quantization_describe(&text, n.outputs->quantization);
        lite_afford(im->reader, n.outputs->quantization->count);
        item->text = arena_copy(arena, buffer_bytes(&text));
        attrs[n.attrs.len++] = (struct attr){name_of("quantization"), item, 1, .kind = ATTR_VERBATIM};
        buffer_free(&text);
    }
    n.attrs = attrs_sort(attrs, n.attrs.len);
    n.name = distinct_name(&im->body->op_names, &im->body->scratch, n.name);
    VEC_PUSH(&im->body->nodes, n);
}

/* Adds a node that takes nothing, and gives the tensor. */
static void add_source(struct import *im, struct slot *s, struct node_def n)
{
    struct attr *const attrs = ARENA_NEW(&im->reader->graph.arena, struct attr, n.attrs.len + 1);
    for (size_t i = 0; i < n.attrs.len; i++)
        attrs[i] = n.attrs.at[i];
    lite_afford(im->reader, NODE_BYTES);
    n.outputs[0] = give(im, s, im->body->nodes.len, 0);
    n.name = node_def_constant(&n) ? n.outputs->name : op_name_from(n.outputs->name);
    add_node(im, n, attrs);
}

static bool same_scales(const struct quantization *a, const struct quantization *b)
{
    return a && b ? a->count == b->count && memcmp(a->scales, b->scales, a->count * sizeof *a->scales) == 0 : a == b;
}

/* Each signature has a subgraph of its own, and in it a tensor for each weight that they share. */
static bool share_weight(struct import *im, struct slot *s, const struct tensor *value, uint64_t buffer)
{
    const struct slot *const earlier = map_get(&im->body->weights, buffer);
    if (!earlier)
        map_put(&im->body->weights, buffer, s);
    if (!earlier || earlier->source.node >= im->first_node || earlier->type.dtype != value->dtype ||
        !shape_equal(earlier->type.shape, value->shape) ||
        !same_scales(earlier->type.quantization, value->quantization))
        return false;
    *s = *earlier;
    return true;
}

/* For a tensor that no op gives. One that is no constant is a state, or room that an op needs. */
static void add_held(struct import *im, struct slot *s, bool is_used)
{
    struct lite_reader *const r = im->reader;
    const struct flat_table table = table_of(im, s);
    const struct tensor *const value = lite_constant(r, table, &s->type);
    if (value) {
        struct node_def n = graph_def_held(&r->graph, name_of("Constant"), s->type.name, value);
        /* A quantized bias is made of wide integers, as a shape is. */
        n.holds_parameters = is_used && (n.holds_parameters || (value->quantization && value->shape.rank));
        s->type.shape = value->shape;
        const uint64_t buffer = (uint64_t)flat_int(&r->fb, table, TENSOR_OUTSIDE_BUFFER, 4, 0) << 32 |
                                (uint32_t)flat_int(&r->fb, table, TENSOR_BUFFER, 4, 0);
        if (!n.holds_parameters || !share_weight(im, s, value, buffer))
            add_source(im, s, n);
    } else if (is_used) {
        struct node_def n = {s->type.name, name_of(flat_int(&r->fb, table, TENSOR_IS_STATE, 1, 0) ? "State" : "Unset")};
        graph_def_add_outputs(&r->graph, &n, 1);
        if (n.output_count)
            add_source(im, s, n);
    }
}

static struct edge_def edge_from(struct import *im, int32_t index)
{
    struct slot *const s = slot_at(im, index);
    if (s && !s->has_source && lite_afford(im->reader, 0))
        add_held(im, s, true);
    return s && s->has_source ? s->source : (struct edge_def){bytes_of(""), UNRESOLVED, UNRESOLVED};
}

static struct edge_def *edges_from(struct import *im, struct flat_vector list, uint32_t *count)
{
    *count = lite_afford(im->reader, (uint64_t)list.count * EDGE_BYTES) ? list.count : 0;
    struct edge_def *const edges = ARENA_NEW(&im->reader->graph.arena, struct edge_def, *count);
    for (size_t i = 0; i < *count; i++)
        edges[i] = edge_from(im, flat_int32_at(&im->reader->fb, list, i));
    return edges;
}

static void add_op(struct import *im, struct flat_table op, size_t position)
{
    struct lite_reader *const r = im->reader;
    const struct flat_vector outputs = flat_list(&r->fb, op, OPERATOR_OUTPUTS, 4);
    struct node_def n = {0};
    struct attr *const attrs = lite_operator(r, op, &n);
    n.name = numbered(n.op->text, position);
    graph_def_add_outputs(&r->graph, &n,
                          lite_afford(r, (uint64_t)outputs.count * sizeof *n.outputs) ? outputs.count : 0);
    for (size_t i = 0; i < n.output_count && lite_afford(r, 0); i++) {
        struct slot *const s = slot_at(im, flat_int32_at(&r->fb, outputs, i));
        const bool lends_name = s && !i && s->type.name->len;
        n.outputs[i] = s ? give(im, s, im->body->nodes.len, i) : (struct output_def){0};
        n.name = lends_name ? op_name_from(n.outputs[i].name) : n.name;
    }
    add_node(im, n, attrs);
}

/* The edges come second, since a file may list an op before the one that feeds it. */
static void add_ops(struct import *im)
{
    struct flatbuffer *const fb = &im->reader->fb;
    const struct flat_vector ops = flat_list(fb, im->subgraph, SUBGRAPH_OPS, 4);
    const size_t first = im->body->nodes.len;
    VEC(struct flat_table) added = {0};
    for (size_t i = 0; i < ops.count && lite_afford(im->reader, NODE_BYTES); i++) {
        const struct flat_table op = flat_table_at(fb, ops, i);
        if (op.at) {
            add_op(im, op, i);
            VEC_PUSH(&added, op);
        }
    }
    VEC_EACH (i, &added) {
        uint32_t count;
        struct edge_def *const inputs = edges_from(im, flat_list(fb, added.at[i], OPERATOR_INPUTS, 4), &count);
        while (count && inputs[count - 1].node == UNRESOLVED) /* optional ones that are left out */
            count--;
        im->body->nodes.at[first + i].inputs = inputs;
        im->body->nodes.at[first + i].input_count = count;
    }
    VEC_FREE(&added);
}

static void add_unused_constants(struct import *im)
{
    for (size_t i = 0; i < im->tensors.count && lite_afford(im->reader, 0); i++)
        if (!im->slots[i].has_source)
            add_held(im, &im->slots[i], false);
}

static struct import import_start(struct lite_reader *r, const struct lite_subgraph *s, struct lite_body *body)
{
    struct import im = {r, body, s->table, flat_list(&r->fb, s->table, SUBGRAPH_TENSORS, 4),
                        .first_node = body->nodes.len};
    im.tensors.count = lite_afford(r, (uint64_t)im.tensors.count * sizeof *im.slots) ? im.tensors.count : 0;
    im.slots = ARENA_NEW(&body->scratch, struct slot, im.tensors.count);
    for (size_t i = 0; i < im.tensors.count; i++)
        im.slots[i].type = lite_tensor(r, table_of(&im, &im.slots[i]));
    return im;
}

void lite_add_entry(struct lite_reader *r, struct lite_subgraph *s, struct lite_body *top)
{
    struct import im = import_start(r, s, top);
    const struct flat_vector inputs = flat_list(&r->fb, s->table, SUBGRAPH_INPUTS, 4);
    for (size_t i = 0; i < inputs.count && lite_afford(r, EDGE_BYTES); i++) {
        struct slot *const input = slot_at(&im, flat_int32_at(&r->fb, inputs, i));
        if (input && !input->has_source)
            add_source(&im, input, graph_def_input(&r->graph, input->type.name, (struct handle){0}));
    }
    add_ops(&im);
    edges_from(&im, flat_list(&r->fb, s->table, SUBGRAPH_OUTPUTS, 4), &(uint32_t){0});
    add_unused_constants(&im);
    s->tensor_count = im.tensors.count;
    s->tensors = ARENA_NEW(&top->scratch, struct output_def, s->tensor_count);
    for (size_t i = 0; i < s->tensor_count; i++)
        s->tensors[i] = im.slots[i].has_source ? im.slots[i].type : (struct output_def){0};
}

static void add_arguments(struct import *im, struct function_def *f)
{
    struct lite_reader *const r = im->reader;
    const struct flat_vector inputs = flat_list(&r->fb, im->subgraph, SUBGRAPH_INPUTS, 4);
    const size_t count = lite_afford(r, (uint64_t)inputs.count * NODE_BYTES) ? inputs.count : 0;
    struct arg_def *const args = ARENA_NEW(&r->graph.arena, struct arg_def, count);
    f->arguments = ARENA_NEW(&r->graph.arena, struct output_def, count);
    for (size_t i = 0; i < count; i++) {
        struct slot *const s = lite_afford(r, 0) ? slot_at(im, flat_int32_at(&r->fb, inputs, i)) : NULL;
        f->arguments[i] = s ? give(im, s, FIRST_ARGUMENT + i, 0) : (struct output_def){0};
        const struct name *const name = s ? f->arguments[i].name : numbered("argument", i);
        args[i] = (struct arg_def){distinct_name(&im->body->op_names, &im->body->scratch, name),
                                   .type = f->arguments[i].dtype, .shape = f->arguments[i].shape};
    }
    f->signature.inputs = args;
    f->signature.input_count = count;
}

static void place_arguments(struct edge_def *edges, size_t count, size_t node_count)
{
    for (size_t i = 0; i < count; i++)
        if (edges[i].node != UNRESOLVED && edges[i].node >= FIRST_ARGUMENT)
            edges[i].node = edges[i].node - FIRST_ARGUMENT + (uint32_t)node_count;
}

void lite_add_function(struct lite_reader *r, const struct lite_subgraph *s)
{
    struct lite_body body = {0};
    struct import im = import_start(r, s, &body);
    struct function_def f = {.signature = {s->name}};
    uint32_t count;
    add_arguments(&im, &f);
    add_ops(&im);
    f.results = edges_from(&im, flat_list(&r->fb, s->table, SUBGRAPH_OUTPUTS, 4), &count);
    add_unused_constants(&im);
    struct arg_def *const results = ARENA_NEW(&r->graph.arena, struct arg_def, count);
    for (size_t i = 0; i < count; i++)
        results[i].name = numbered("output", i);
    f.signature.outputs = results;
    f.signature.output_count = count;
    f.node_count = body.nodes.len;
    f.nodes = ARENA_NEW(&r->graph.arena, struct node_def, f.node_count);
    VEC_EACH (i, &body.nodes) {
        f.nodes[i] = body.nodes.at[i];
        place_arguments(f.nodes[i].inputs, f.nodes[i].input_count, f.node_count);
    }
    place_arguments(f.results, count, f.node_count);
    VEC_PUSH(&r->graph.functions, f);
    lite_body_free(&body);
}

void lite_body_free(struct lite_body *b)
{
    VEC_FREE(&b->nodes);
    map_free(&b->tensor_names);
    map_free(&b->op_names);
    map_free(&b->weights);
    arena_free(&b->scratch);
}
