#include "data/graph_def.h"

#include "base/limits.h"

void graph_def_free(struct graph_def *g)
{
    arena_free(&g->arena);
    VEC_FREE(&g->nodes);
    VEC_FREE(&g->functions);
    VEC_FREE(&g->ports);
    map_free(&g->ops);
    map_free(&g->trainable);
}

/* Each output is listed under its op's name, so those of an op with a long name count for more. */
static bool charge_outputs(struct graph_def *g, const struct node_def *n, size_t count)
{
    enum { NAME_BYTES_TO_A_TENSOR = 256 };
    const size_t cost = count ? (count - 1) * (1 + n->name->len / NAME_BYTES_TO_A_TENSOR) : 0;
    if (count > LIMIT_OP_OUTPUTS || g->spent.tensors + cost > LIMIT_GRAPH_TENSORS)
        return FAIL(&g->warning,
                    "the outputs of %.200s are past the limit of %d for an op or %d for a graph, and are not listed",
                    n->name->text, LIMIT_OP_OUTPUTS, LIMIT_GRAPH_TENSORS);
    g->spent.tensors += cost;
    return true;
}

void graph_def_add_outputs(struct graph_def *g, struct node_def *n, size_t count)
{
    n->output_count = charge_outputs(g, n, count) ? (uint32_t)count : 0;
    n->outputs = ARENA_NEW(&g->arena, struct output_def, n->output_count);
}

static struct node_def node_of_tensor(struct graph_def *g, const struct name *op, const struct name *name,
                                      struct handle type)
{
    struct output_def *const output = ARENA_NEW(&g->arena, struct output_def, 1);
    *output = (struct output_def){name, type.shape, type.dtype};
    return (struct node_def){name, op, .outputs = output, .output_count = 1};
}

struct node_def graph_def_input(struct graph_def *g, const struct name *name, struct handle type)
{
    struct node_def n = node_of_tensor(g, name_of("Input"), name, type);
    n.traits.bits = UINT64_C(1) << OP_INPUT | UINT64_C(1) << OP_MUST_BE_FED | UINT64_C(1) << OP_NEVER_RESULT;
    return n;
}

struct node_def graph_def_held(struct graph_def *g, const struct name *op, const struct name *name,
                               const struct tensor *value)
{
    const struct handle type = {value->dtype, value->shape};
    struct node_def n = node_of_tensor(g, op, name, type);
    union attr_item *const item = ARENA_NEW(&g->arena, union attr_item, 1);
    struct attr *const attr = ARENA_NEW(&g->arena, struct attr, 1);
    item->tensor = value;
    *attr = (struct attr){name_of("value"), item, 1, .kind = ATTR_TENSOR};
    n.attrs = (struct attrs){attr, 1};
    n.traits.bits = UINT64_C(1) << OP_CONSTANT | UINT64_C(1) << OP_VARIABLE | UINT64_C(1) << OP_NEVER_RESULT;
    n.variable = type;
    n.holds_parameters = type.shape.rank && dtype_is_real(type.dtype) && type.dtype != DTYPE_INT32 &&
                         type.dtype != DTYPE_INT64 && type.dtype != DTYPE_BOOL;
    return n;
}

void graph_cost_add(struct graph_cost *total, struct graph_cost more)
{
    total->tensors += more.tensors;
    total->steps += more.steps;
    total->name_bytes += more.name_bytes;
}

bool graph_cost_allows_more(struct graph_cost total, struct error *err)
{
    if (total.tensors > LIMIT_GRAPH_TENSORS || total.steps > LIMIT_GRAPH_STEPS ||
        total.name_bytes > LIMIT_MADE_NAME_BYTES)
        return FAIL(err, "its graphs together are past the limits for one; the rest are left out");
    return true;
}

const struct attr *node_def_attr(const struct node_def *n, const char *key)
{
    const struct attr *const own = attr_find(n->attrs, key);
    return own || !n->signature ? own : attr_find(n->signature->defaults, key);
}

const union attr_item *node_def_item(const struct node_def *n, const char *key, enum attr_kind kind, size_t index)
{
    const struct attr *const attr = node_def_attr(n, key);
    return attr && attr->kind == kind && index < attr->count ? &attr->items[index] : NULL;
}

const struct tensor *node_def_constant(const struct node_def *n)
{
    const union attr_item *const value =
        op_has(n->traits, OP_CONSTANT) ? node_def_item(n, "value", ATTR_TENSOR, 0) : NULL;
    return value ? value->tensor : NULL;
}

bool node_def_arg_count(const struct node_def *n, const struct arg_def *arg, size_t *count)
{
    *count = 1;
    if (arg->type_list_attr) {
        const struct attr *const types = node_def_attr(n, arg->type_list_attr->text);
        *count = types ? types->count : 0;
        return types && (types->kind == ATTR_TYPE || types->kind == ATTR_NONE);
    }
    if (arg->number_attr) {
        const union attr_item *const number = node_def_item(n, arg->number_attr->text, ATTR_INT, 0);
        *count = number ? (size_t)CLAMP(number->integer, 0, INT32_MAX) : 0;
        return number && number->integer >= 0;
    }
    return true;
}

bool node_def_arg_start(const struct node_def *n, bool is_output, struct bytes arg, size_t *start, size_t *count)
{
    enum { MOST_PASSED = 4096 };
    const struct op_def *const op = n->signature;
    const size_t args = !op ? 0 : is_output ? op->output_count : op->input_count;
    *start = 0;
    for (size_t i = 0; i < MIN(args, MOST_PASSED); i++, *start += *count) {
        const struct arg_def *const def = is_output ? &op->outputs[i] : &op->inputs[i];
        const bool counted = node_def_arg_count(n, def, count);
        const bool found = bytes_equal(name_bytes(def->name), arg);
        if (found || !counted)
            return found;
    }
    return false;
}
