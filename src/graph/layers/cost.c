/* A layer's parameters and multiply-adds. */
#include "base/limits.h"
#include "graph/layers/finder.h"

#include <ctype.h>

uint64_t count_product(uint64_t a, uint64_t b)
{
    uint64_t product;
    return a == UNKNOWN_COUNT || b == UNKNOWN_COUNT || __builtin_mul_overflow(a, b, &product) ? UNKNOWN_COUNT : product;
}

uint64_t count_of(struct shape shape)
{
    uint64_t count;
    return shape_count(shape, &count) ? count : UNKNOWN_COUNT;
}

/* Freezing leaves the read of a variable as a copy of the constant. */
static bool was_variable(const struct node *n)
{
    const struct node *const reader = n->consumer_count ? n->consumers[0]->to : NULL;
    return reader && node_has(reader, OP_PASSES_ON) &&
           (bytes_ends(name_bytes(reader->name), "/read") || bytes_ends(name_bytes(reader->name), "/ReadVariableOp"));
}

/* A function that was traced takes its variables as handles, and only a read may tell their shapes. */
static struct shape shape_behind_handle(const struct node *n)
{
    struct shape shape = n->variable.shape;
    for (size_t i = 0; i < n->consumer_count; i++)
        if (node_has(n->consumers[i]->to, OP_READS_VARIABLE) && n->consumers[i]->to->output_count)
            shape = shape_better(shape, n->consumers[i]->to->outputs[0].shape);
    return shape;
}

uint64_t weight_parameters(const struct finder *f, const struct node *n)
{
    const struct tensor *const constant = node_constant(n);
    if (constant && graph_dialect(f->graph)->marks_its_weights)
        return n->parameters;
    if (constant)
        return f->has_variables || constant->dtype == DTYPE_INT32 ? 0
               : was_variable(n)                                  ? constant->count
                                                                  : n->parameters;
    if (node_has(n, OP_TORCH_ATTRIBUTE))
        return n->consumer_count && !node_has(n->consumers[0]->to, OP_TORCH_ATTRIBUTE) ? UNKNOWN_COUNT : 0;
    if (node_has(n, OP_ARGUMENT) && n->output_count && n->outputs[0].dtype == DTYPE_RESOURCE)
        return shape_equal(shape_behind_handle(n), SCALAR_SHAPE) ? 0 : count_of(shape_behind_handle(n));
    /* Counters and the states of random generators are not parameters. */
    const bool is_state = dtype_info(n->variable.dtype)->class != CLASS_FLOAT ||
                          (n->variable.shape.has_rank && !n->variable.shape.rank && !n->origin->parameters);
    return n->is_variable && !is_state ? count_of(n->variable.shape) : 0;
}

struct shape input_shape(const struct node *n, size_t slot)
{
    return node_input(n, slot) ? node_input(n, slot)->shape : (struct shape){0};
}

uint64_t size_from_end(struct shape s, uint32_t back)
{
    return s.rank >= back && s.sizes[s.rank - back] >= 0 ? (uint64_t)s.sizes[s.rank - back] : UNKNOWN_COUNT;
}

uint64_t count_quotient(uint64_t a, uint64_t b)
{
    return a == UNKNOWN_COUNT || b == UNKNOWN_COUNT || !b ? UNKNOWN_COUNT : a / b;
}

uint64_t elements_of_shape(const struct finder *f, struct shape s)
{
    uint64_t count = s.has_rank ? 1 : UNKNOWN_COUNT;
    bool has_batch = false;
    for (uint32_t i = 0; i < s.rank; i++) {
        const bool is_batch = s.sizes[i] < 0 && !has_batch && (i == 0 || f->only_batch_is_unknown);
        has_batch = has_batch || is_batch;
        count = count_product(count, is_batch ? 1 : size_from_end(s, s.rank - i));
    }
    return count;
}

/* A reshape may have folded other axes into the batch, so the tensor is measured before it. */
uint64_t elements_of_first_input(const struct finder *f, const struct node *n)
{
    enum { LONGEST_CHAIN = 8 };
    static const char *const keeping[] = {"Reshape", "Transpose", "Flatten"};
    const uint64_t exact = count_of(input_shape(n, 0));
    for (int steps = 0; exact == UNKNOWN_COUNT && steps < LONGEST_CHAIN && node_input(n, 0); steps++) {
        const struct node *const from = node_input(n, 0)->node;
        const char *const type = facts_of(f, from)->kind->type;
        const bool keeps = node_has(from, OP_PASSES_ON) || (type && BYTES_IS_AMONG(bytes_of(type), keeping));
        if (!keeps || !input_shape(from, 0).has_rank)
            break;
        n = from;
    }
    return elements_of_shape(f, input_shape(n, 0));
}

uint64_t elements_of_output(const struct finder *f, const struct node *n)
{
    enum { MOST_BETWEEN = 3 };
    /* A dilated convolution may run on a batch enlarged by SpaceToBatchND, so measure after that is undone. */
    const struct node *next = n;
    for (int i = 0; i <= MOST_BETWEEN && next->consumer_count == 1 && next->consumers[0]->to; i++) {
        next = next->consumers[0]->to;
        n = node_is(next, "BatchToSpaceND") || node_is(next, "BATCH_TO_SPACE_ND") ? next : n;
        if (facts_of(f, next)->kind->role != ROLE_REARRANGES || n == next)
            break;
    }
    return n->output_count ? elements_of_shape(f, n->outputs[0].shape) : UNKNOWN_COUNT;
}

static bool flag(const struct node *n, const char *key)
{
    const union attr_item *const item = node_item(n, key, ATTR_BOOL, 0);
    return item && item->integer;
}

uint64_t matrix_multiply_adds(const struct finder *f, const struct node *n, struct shape right, bool is_turned)
{
    if (right.rank == 2)
        return count_product(elements_of_first_input(f, n), size_from_end(right, is_turned ? 2 : 1));
    return count_product(elements_of_output(f, n), size_from_end(right, is_turned ? 1 : 2));
}

static uint64_t matrix_product(const struct finder *f, const struct node *n)
{
    return matrix_multiply_adds(f, n, input_shape(n, 1), flag(n, "transpose_b") || flag(n, "adj_y"));
}

/* Each element of the result sums over the labels that it lacks. */
uint64_t einsum_multiply_adds(const struct finder *f, const struct node *n)
{
    const union attr_item *const equation = node_item(n, "equation", ATTR_STRING, 0);
    struct bytes result = equation ? equation->text : bytes_of("");
    struct bytes operands = bytes_cut(&result, '>');
    const struct bytes left = bytes_cut(&operands, ',');
    const struct shape shape = input_shape(n, 0);
    const uint8_t *const dots = left.len ? memchr(left.data, '.', left.len) : NULL;
    uint64_t count = operands.len ? elements_of_output(f, n) : 0;
    for (size_t i = 0; i < MIN(left.len, LIMIT_RANK); i++) {
        const size_t back = dots && left.data + i > dots ? left.len - i : shape.rank - i;
        if (isalpha(left.data[i]) && !(result.len && memchr(result.data, left.data[i], result.len)))
            count =
                count_product(count, back && back <= shape.rank ? size_from_end(shape, (uint32_t)back) : UNKNOWN_COUNT);
    }
    return equation ? count : UNKNOWN_COUNT;
}

static uint64_t multiply_adds(const struct finder *f, const struct node *n)
{
    if (facts_of(f, n)->kind->product && layer_dialect_of(f->graph)->multiply_adds)
        return layer_dialect_of(f->graph)->multiply_adds(f, n);
    const struct shape kernel = input_shape(n, 1);
    const uint64_t per_channel = count_quotient(count_of(kernel), size_from_end(kernel, 1));
    switch (facts_of(f, n)->kind->product) {
    case NO_PRODUCT:
        return 0;
    case MATRIX_PRODUCT:
        return matrix_product(f, n);
    case EINSUM:
        return einsum_multiply_adds(f, n);
    case CONVOLUTION:
        return count_product(elements_of_output(f, n), per_channel);
    case DEPTHWISE:
        return count_product(elements_of_output(f, n), count_quotient(per_channel, size_from_end(kernel, 2)));
    case TRANSPOSED_CONVOLUTION:
        return count_product(elements_of_shape(f, input_shape(n, 2)), per_channel);
    default:
        return UNKNOWN_COUNT;
    }
}

static bool runs_functions(const struct node *n)
{
    return node_has(n, OP_LOOPS) || node_has(n, OP_BRANCHES) || node_has(n, OP_CALLS);
}

/* Whether a function that the node runs has a product in it, or runs further functions. */
static bool may_multiply(const struct finder *f, const struct node *n)
{
    for (size_t i = 0; i < n->def->attrs.len; i++) {
        const struct attr *const attr = &n->def->attrs.at[i];
        if (attr->kind == ATTR_FUNCTION && attr->count && map_get(&f->multiplying, map_key(attr->items[0].function)))
            return true;
    }
    return false;
}

typedef VEC(const struct body *) body_list;

static void queue_functions(const struct finder *f, const struct node *n, body_list *pending)
{
    for (size_t i = 0; n->def && i < n->def->attrs.len; i++) {
        const struct attr *const attr = &n->def->attrs.at[i];
        const struct body *const body = attr->kind == ATTR_FUNCTION && attr->count
                                            ? map_get(&f->graph->bodies_by_name, map_key(attr->items[0].function))
                                            : NULL;
        if (body && !f->is_counted[body - f->graph->bodies]) {
            f->is_counted[body - f->graph->bodies] = true;
            VEC_PUSH(pending, body);
        }
    }
}

uint64_t parameters_in_functions(const struct finder *f, const struct node *n)
{
    body_list pending = {0};
    uint64_t sum = 0;
    queue_functions(f, n, &pending);
    VEC_EACH (i, &pending) {
        for (size_t j = 0; j < pending.at[i]->node_count; j++) {
            sum += pending.at[i]->nodes[j].parameters;
            queue_functions(f, &pending.at[i]->nodes[j], &pending);
        }
    }
    VEC_FREE(&pending);
    return sum;
}

void cost_survey_functions(struct finder *f)
{
    struct map kinds = {0};
    for (const struct body *body = f->graph->bodies + 1; body < f->graph->bodies + f->graph->body_count; body++)
        for (const struct node *n = body->nodes; n < body->nodes + body->node_count; n++)
            if (op_kind_of(f->graph, n, &kinds)->product || runs_functions(n))
                map_put_const(&f->multiplying, map_key(body->name), body);
    map_free(&kinds);
}

uint64_t layer_multiply_adds(const struct finder *f, const struct layer *layer)
{
    uint64_t sum = 0;
    bool is_unknown = false;
    for (size_t i = 0; i < layer->op_count; i++) {
        const struct node *const n = layer->ops[i];
        const uint64_t own = facts_of(f, n)->carries_data ? multiply_adds(f, n) : 0;
        sum = count_sum(sum, own);
        is_unknown =
            is_unknown || (own && strstr(n->name->text, "while/")) || (runs_functions(n) && may_multiply(f, n));
    }
    /* How often a loop runs, and which branch, is not known. */
    return is_unknown ? UNKNOWN_COUNT : sum;
}
