/* How many tensors an op gives, and of what types and shapes. What the file does not settle stays unknown. */
#include "base/limits.h"
#include "graph/passes.h"

/* Up to this producer, a Placeholder's empty shape meant an unknown one. */
enum { LAST_PRODUCER_WITHOUT_SCALARS = 21 };

bool signature_afford(struct graph *g, const struct node *n)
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

/* Each output is listed under its op's name, so those of an op with a long name count for more. */
static bool outputs_afford(struct graph *g, const struct node *n, size_t count)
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

static bool count_declared(const struct node *n, size_t *total)
{
    *total = 0;
    for (size_t i = 0, count; n->signature && i < n->signature->output_count && *total <= LIMIT_OP_OUTPUTS; i++) {
        if (!node_arg_count(n, &n->signature->outputs[i], &count))
            return false;
        *total += count;
    }
    return n->signature != NULL;
}

static enum dtype type_of(const struct node *n, const struct arg_def *arg, size_t index)
{
    const struct name *const attr = arg->type_list_attr ? arg->type_list_attr : arg->type_attr;
    const union attr_item *const item =
        attr ? node_item(n, attr->text, ATTR_TYPE, arg->type_list_attr ? index : 0) : NULL;
    const enum dtype type = item ? item->type : attr ? DTYPE_UNKNOWN : arg->type;
    return arg->is_ref && type != DTYPE_UNKNOWN ? (enum dtype)(dtype_base(type) + DTYPE_REF) : type;
}

static void assign_types(struct node *n)
{
    struct output *out = n->outputs;
    for (size_t i = 0, count; i < n->signature->output_count; i++) {
        node_arg_count(n, &n->signature->outputs[i], &count);
        for (size_t j = 0; j < count; j++)
            out++->dtype = type_of(n, &n->signature->outputs[i], j);
    }
}

static struct shape shape_attr(const struct node *n, bool empty_is_unknown)
{
    const union attr_item *const item = attr_item(n->def->attrs, "shape", ATTR_SHAPE, 0);
    return item && (item->shape.rank || !empty_is_unknown) ? item->shape : (struct shape){0};
}

/* The shape of output 0, where the kind of op says where to find it. */
static struct shape declared_shape(const struct graph *g, struct node *n)
{
    const struct tensor *const constant = node_constant(n);
    const bool is_handle = node_is(n, "VarHandleOp");
    n->is_variable = is_handle || node_is(n, "VariableV2") || node_is(n, "Variable");
    if (n->is_variable) {
        const union attr_item *const type = node_item(n, "dtype", ATTR_TYPE, 0);
        n->variable = (struct handle){type ? type->type : DTYPE_UNKNOWN, shape_attr(n, node_is(n, "Variable"))};
        return is_handle ? SCALAR_SHAPE : n->variable.shape;
    }
    if (node_is(n, "Placeholder") || node_is(n, "PlaceholderV2") || node_is(n, "PlaceholderWithDefault"))
        return shape_attr(n, node_is(n, "Placeholder") && g->def.producer <= LAST_PRODUCER_WITHOUT_SCALARS);
    return constant ? constant->shape : (struct shape){0};
}

static void assign_shapes(const struct graph *g, struct node *n)
{
    const struct attr *const stated = node_attr(n, "_output_shapes");
    /* A list of another length is left over from before the graph was edited. */
    const bool fits = stated && stated->kind == ATTR_SHAPE && (stated->count == n->output_count || !n->signature);
    for (size_t i = 0; fits && i < MIN(stated->count, n->output_count); i++)
        n->outputs[i].shape = stated->items[i].shape;
    const struct shape declared = declared_shape(g, n);
    if (n->output_count && node_is(n, "VarHandleOp"))
        n->outputs[0].shape = declared;
    else if (n->output_count)
        n->outputs[0].shape = shape_better(declared, n->outputs[0].shape);
    if (n->output_count && n->is_variable && !node_is(n, "VarHandleOp"))
        n->variable.shape = n->outputs[0].shape;
}

static size_t count_proven(const struct node *n)
{
    const struct attr *const shapes = node_attr(n, "_output_shapes");
    return MAX(MAX(n->output_count, shapes ? shapes->count : 0), node_is(n, "IO Node"));
}

void outputs_declare(struct graph *g, struct node *n)
{
    size_t count = 1;
    const bool declared = n->def && signature_afford(g, n) && count_declared(n, &count);
    count = n->def && !declared ? count_proven(n) : count;
    count = outputs_afford(g, n, count) ? count : 0;
    n->output_count = (uint32_t)count;
    n->outputs = ARENA_NEW(&g->def.arena, struct output, count);
    g->tensor_count += count;
    for (uint32_t i = 0; i < count; i++) {
        const union attr_item *const stated =
            g->def.dialect == DIALECT_KERAS ? node_item(n, "_output_types", ATTR_TYPE, i) : NULL;
        n->outputs[i] = (struct output){.node = n, .index = i, .dtype = stated ? stated->type : DTYPE_UNKNOWN};
    }
    if (declared && count)
        assign_types(n);
    if (n->def) {
        assign_shapes(g, n);
    } else {
        const struct arg_def *const arg = &n->body->def->signature.inputs[n->argument];
        n->outputs[0].dtype = type_of(n, arg, 0);
        n->outputs[0].shape = arg->shape;
        n->variable = arg->handle;
    }
}

static struct shape shape_passed_to(const struct node *n)
{
    enum { LONGEST_CHAIN = 16 };
    struct shape shape = {0};
    for (int i = 0; i < LONGEST_CHAIN && node_input(n, 0); i++, n = node_input(n, 0)->node) {
        if (node_is(n, "ReadVariableOp"))
            return shape_better(shape, node_input(n, 0)->node->variable.shape);
        if (!node_passes_on(n))
            break;
        shape = shape_better(shape, node_input(n, 0)->shape);
    }
    return shape;
}

/* PyTorch gives a model's result the shape [1] when it is a tuple. */
static bool has_false_shape(const struct node *n)
{
    const struct shape shape = n->outputs[0].shape;
    const struct output *const source = node_input(n, 0);
    return node_is(n, "IO Node") && n->input_count && shape.rank == 1 && shape.sizes[0] == 1 &&
           !(source && shape_equal(source->shape, shape));
}

void outputs_share_shapes(struct body *body)
{
    for (struct node *n = body->nodes; n < body->nodes + body->node_count; n++) {
        if (n->output_count && has_false_shape(n))
            n->outputs[0].shape = (struct shape){0};
        else if (n->output_count && !n->outputs[0].shape.has_rank)
            n->outputs[0].shape = shape_passed_to(n);
    }
}
