#include "format/tfgraph/node_outputs.h"

#include "base/limits.h"

/* Up to this producer, a Placeholder's empty shape meant an unknown one. */
enum { LAST_PRODUCER_WITHOUT_SCALARS = 21 };

bool charge_signature(struct graph_def *g, const struct node_def *n)
{
    enum { MOST_IN_ORDINARY_OPS = 16 };
    const size_t steps = n->signature ? n->signature->output_count : 0;
    if (steps <= MOST_IN_ORDINARY_OPS)
        return true;
    if (g->spent.steps + steps > LIMIT_GRAPH_STEPS)
        return FAIL(&g->warning, "matching the results of %.200s to its signature is past the limit on effort",
                    n->name->text);
    g->spent.steps += steps;
    return true;
}

static bool count_declared(const struct node_def *n, size_t *total)
{
    *total = 0;
    for (size_t i = 0, count; n->signature && i < n->signature->output_count && *total <= LIMIT_OP_OUTPUTS; i++) {
        if (!node_def_arg_count(n, &n->signature->outputs[i], &count))
            return false;
        *total += count;
    }
    return n->signature != NULL;
}

static enum dtype type_of(const struct node_def *n, const struct arg_def *arg, size_t index)
{
    const struct name *const attr = arg->type_list_attr ? arg->type_list_attr : arg->type_attr;
    const union attr_item *const item =
        attr ? node_def_item(n, attr->text, ATTR_TYPE, arg->type_list_attr ? index : 0) : NULL;
    const enum dtype type = item ? item->type : attr ? DTYPE_UNKNOWN : arg->type;
    return arg->is_ref && type != DTYPE_UNKNOWN ? (enum dtype)(dtype_base(type) + DTYPE_REF) : type;
}

static void assign_types(struct node_def *n)
{
    struct output_def *out = n->outputs;
    for (size_t i = 0, count; i < n->signature->output_count; i++) {
        node_def_arg_count(n, &n->signature->outputs[i], &count);
        for (size_t j = 0; j < count; j++)
            out++->dtype = type_of(n, &n->signature->outputs[i], j);
    }
}

static struct shape shape_attr(const struct node_def *n, bool empty_is_unknown)
{
    const union attr_item *const item = attr_item(n->attrs, "shape", ATTR_SHAPE, 0);
    return item && (item->shape.rank || !empty_is_unknown) ? item->shape : (struct shape){0};
}

/* The shape of output 0, where the kind of op says where to find it. */
static struct shape declared_shape(const struct graph_def *g, struct node_def *n)
{
    const struct tensor *const constant = node_def_constant(n);
    const bool is_handle = op_has(n->traits, OP_VARIABLE_HANDLE);
    if (op_has(n->traits, OP_VARIABLE)) {
        const union attr_item *const type = node_def_item(n, "dtype", ATTR_TYPE, 0);
        n->variable =
            (struct handle){type ? type->type : DTYPE_UNKNOWN, shape_attr(n, op_has(n->traits, OP_OLD_VARIABLE))};
        return is_handle ? SCALAR_SHAPE : n->variable.shape;
    }
    if (op_has(n->traits, OP_STATES_SHAPE))
        return shape_attr(n, op_has(n->traits, OP_PLACEHOLDER) && g->producer <= LAST_PRODUCER_WITHOUT_SCALARS);
    return constant ? constant->shape : (struct shape){0};
}

static void assign_shapes(const struct graph_def *g, struct node_def *n)
{
    const struct attr *const stated = node_def_attr(n, "_output_shapes");
    /* A list of another length is left over from before the graph was edited. */
    const bool fits = stated && stated->kind == ATTR_SHAPE && (stated->count == n->output_count || !n->signature);
    for (size_t i = 0; fits && i < MIN(stated->count, n->output_count); i++)
        n->outputs[i].shape = stated->items[i].shape;
    const struct shape declared = declared_shape(g, n);
    if (n->output_count && op_has(n->traits, OP_VARIABLE_HANDLE))
        n->outputs[0].shape = declared;
    else if (n->output_count)
        n->outputs[0].shape = shape_better(declared, n->outputs[0].shape);
    if (n->output_count && op_has(n->traits, OP_VARIABLE) && !op_has(n->traits, OP_VARIABLE_HANDLE))
        n->variable.shape = n->outputs[0].shape;
}

/* For an op with no signature: as many outputs as edges take or shapes are stated for. */
static size_t count_evident(const struct node_def *n)
{
    const struct attr *const shapes = node_def_attr(n, "_output_shapes");
    return MAX(MAX(n->output_count, shapes ? shapes->count : 0), op_has(n->traits, OP_TORCH_PORT));
}

void node_outputs_declare(struct graph_def *g, struct node_def *n)
{
    size_t count = 0;
    const bool declared = charge_signature(g, n) && count_declared(n, &count);
    graph_def_add_outputs(g, n, declared ? count : count_evident(n));
    if (declared && n->output_count)
        assign_types(n);
    assign_shapes(g, n);
}

struct output_def argument_output(const struct arg_def *arg)
{
    return (struct output_def){.shape = arg->shape, .dtype = type_of(&(struct node_def){0}, arg, 0)};
}
