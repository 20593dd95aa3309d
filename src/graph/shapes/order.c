#include "graph/shapes/order.h"

struct visit {
    const struct node *node;
    uint32_t next_input;
};

const struct node **body_order(const struct body *body, struct arena *arena)
{
    const struct node **const order = ARENA_NEW(arena, const struct node *, body->node_count);
    struct visit *const path = xcalloc(body->node_count, sizeof *path);
    bool *const is_seen = xcalloc(body->node_count, sizeof *is_seen);
    for (size_t root = 0, count = 0; root < body->node_count; root++) {
        size_t depth = !is_seen[root];
        path[0] = (struct visit){&body->nodes[root], 0};
        is_seen[root] = true;
        while (depth) {
            struct visit *const v = &path[depth - 1];
            if (v->next_input == v->node->input_count) {
                order[count++] = path[--depth].node;
                continue;
            }
            const struct output *const input = v->node->inputs[v->next_input++].tensor;
            if (input && !is_seen[input->node - body->nodes] && !node_has(input->node, OP_REPEATS)) {
                is_seen[input->node - body->nodes] = true;
                path[depth++] = (struct visit){input->node, 0};
            }
        }
    }
    free(is_seen);
    free(path);
    return order;
}
