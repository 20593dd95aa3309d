#include "graph/shapes/order.h"

/* In TensorFlow 1, a loop's gradient gets the loop's tensors from stacks, whose handles lead through Enter. */
enum { MOST_STACK_EDGES = 64 };

/* False if the handle goes anywhere else, or two tensors are pushed. */
static bool find_push(const struct node *handle, const struct output **pushed, int *edges_left)
{
    for (size_t i = 0; i < handle->consumer_count; i++) {
        const struct edge *const e = handle->consumers[i];
        if (--*edges_left < 0 || !e->to)
            return false;
        if (e->is_control || node_has(e->to, OP_POPS))
            continue;
        if (node_has(e->to, OP_PUSHES) && !*pushed && node_input(e->to, 1))
            *pushed = node_input(e->to, 1);
        else if (!node_has(e->to, OP_ENTERS_LOOP) || !find_push(e->to, pushed, edges_left))
            return false;
    }
    return true;
}

const struct output *tensor_pushed_for(const struct node *pop)
{
    int edges_left = MOST_STACK_EDGES;
    const struct output *handle = node_has(pop, OP_POPS) ? node_input(pop, 0) : NULL;
    const struct output *pushed = NULL;
    while (handle && node_has(handle->node, OP_ENTERS_LOOP) && --edges_left > 0)
        handle = node_input(handle->node, 0);
    return handle && node_has(handle->node, OP_STACK) && find_push(handle->node, &pushed, &edges_left) ? pushed : NULL;
}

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
            if (v->next_input > v->node->input_count) {
                order[count++] = path[--depth].node;
                continue;
            }
            const uint32_t slot = v->next_input++;
            const struct output *const input =
                slot < v->node->input_count ? node_input(v->node, slot) : tensor_pushed_for(v->node);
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
