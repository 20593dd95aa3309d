/* Carries shapes across the ops that cannot change them. */
#include "graph/passes.h"

static struct shape shape_passed_to(const struct node *n)
{
    enum { LONGEST_CHAIN = 16 };
    struct shape shape = {0};
    for (int i = 0; i < LONGEST_CHAIN && node_input(n, 0); i++, n = node_input(n, 0)->node) {
        if (node_has(n, OP_READS_VARIABLE))
            return shape_better(shape, node_input(n, 0)->node->variable.shape);
        if (!node_has(n, OP_PASSES_ON))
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
    return node_has(n, OP_TORCH_PORT) && n->input_count && shape.rank == 1 && shape.sizes[0] == 1 &&
           !(source && shape_equal(source->shape, shape));
}

void shapes_propagate(struct body *body)
{
    for (struct node *n = body->nodes; n < body->nodes + body->node_count; n++) {
        if (n->output_count && has_false_shape(n))
            n->outputs[0].shape = (struct shape){0};
        else if (n->output_count && !n->outputs[0].shape.has_rank)
            n->outputs[0].shape = shape_passed_to(n);
    }
}
