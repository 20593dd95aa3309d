/* The rules for shapes and the kernels, on graphs in a notation so short that most changes to it leave a graph. */
#include "data/dims.h"
#include "fuzz/fuzz.h"
#include "support/sketch.h"

static void check_tensor(const struct output *tensor, struct shape stated)
{
    for (uint32_t i = 0; i < tensor->shape.rank; i++)
        INSIST(tensor->shape.sizes[i] >= SIZE_UNKNOWN);
    INSIST(!dims_conflict(dims_of(stated), dims_of(tensor->shape)));
    INSIST(tensor->shape_source == SHAPE_INFERRED ? tensor->shape.has_rank : shape_equal(tensor->shape, stated));
    INSIST(tensor->shape_source != SHAPE_IN_CONFLICT || tensor->other_shape);
}

static void run(struct bytes input)
{
    graph_defs defs = {0};
    struct error err = {0};
    sketch_read(input, &defs, &err);
    VEC_EACH (i, &defs) {
        struct graph *const g = graph_link(&defs.at[i]);
        for (const struct body *body = g->bodies; body < g->bodies + g->body_count; body++)
            for (const struct node *n = body->nodes; n < body->nodes + body->node_count; n++)
                for (size_t j = 0; n->def && !node_has(n, OP_TORCH) && j < n->output_count; j++)
                    check_tensor(&n->outputs[j], n->def->outputs[j].shape);
        graph_free(g);
    }
    VEC_FREE(&defs);
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    while (bytes_ends(bytes_of(path), "shapes.txt") && content.len)
        seed_add(out, sketch_next(&content));
}

const struct target shapes_target = {"shapes", run, sow};
