/* Compares the constants that fill lookup tables, such as vocabularies. The loader of a SavedModel runs those ops, so
 * no signature leads to them. */
#include "graph/compare/compare.h"

static bool fills_table(const struct node *n)
{
    return n->op &&
           (bytes_starts(name_bytes(n->op), "LookupTableImport") || bytes_starts(name_bytes(n->op), "InitializeTable"));
}

static bool calls_filler(const struct graph *g, const struct node *n)
{
    enum { LARGEST_FILLER = 64 };
    const struct body *const callee = node_callee(g, n);
    for (size_t i = 0; callee && callee->node_count <= LARGEST_FILLER && i < callee->node_count; i++)
        if (fills_table(&callee->nodes[i]))
            return true;
    return false;
}

/* Either op takes the table, its keys and its values. */
static void list_contents(const struct graph *g, weight_list *out)
{
    for (const struct node *n = g->bodies[0].nodes; n < g->bodies[0].nodes + g->bodies[0].node_count; n++) {
        if (!node_input(n, 0) || !(fills_table(n) || calls_filler(g, n)))
            continue;
        for (size_t slot = 1; slot <= 2 && node_input(n, slot); slot++) {
            const struct node *const from = tensor_origin(node_input(n, slot))->node;
            const struct tensor *const t = node_constant(from);
            if (t && t->shape.rank)
                VEC_PUSH(out,
                         (struct listed_weight){name_bytes(name_format("%.200s/%s", node_input(n, 0)->node->name->text,
                                                                       slot == 1 ? "keys" : "values")),
                                                .type = {t->dtype, t->shape}, .which = from});
        }
    }
}

void compare_tables(struct differences *out, const struct graph *const graphs[SIDES], struct tensor_source *source)
{
    weight_list lists[SIDES] = {0};
    EACH_SIDE (side)
        list_contents(graphs[side], &lists[side]);
    compare_weight_lists(out, lists, source);
    EACH_SIDE (side)
        VEC_FREE(&lists[side]);
}
