#include "graph/graph.h"

#include <ctype.h>

struct item body_find(const struct body *body, struct bytes name)
{
    const struct node *const whole = map_get(&body->nodes_by_name, map_key(name_find(name)));
    const struct output *const named = map_get(&body->tensors_by_name, map_key(name_find(name)));
    if (named)
        return (struct item){named->node, named};
    size_t digits = 0;
    while (digits < name.len && isdigit(name.data[name.len - 1 - digits]))
        digits++;
    if (whole || !digits || digits == name.len || name.data[name.len - 1 - digits] != ':')
        return (struct item){whole, NULL};
    const struct node *const node =
        map_get(&body->nodes_by_name, map_key(name_find(bytes_at(name.data, name.len - 1 - digits))));
    uint64_t index = 0;
    for (size_t i = name.len - digits; i < name.len; i++)
        index = MIN(index * 10 + (name.data[i] & 15U), UINT32_MAX);
    return (struct item){node, node && index < node->output_count ? &node->outputs[index] : NULL};
}

void item_name(struct buffer *out, struct item item)
{
    const struct name *const own = item.tensor ? item.tensor->name : NULL;
    buffer_add(out, name_bytes(own ? own : item.node->name));
    if (item.tensor && !own) {
        char index[NUMBER_TEXT_MAX];
        buffer_putc(out, ':');
        buffer_add(out, bytes_at(index, number_format(number_u64(item.tensor->index), index)));
    }
}

const struct output *item_tensor(struct item item)
{
    return item.tensor || !item.node || !item.node->output_count ? item.tensor : item.node->outputs;
}

struct handle item_type(struct item item)
{
    if (item.tensor)
        return (struct handle){item.tensor->dtype, item.tensor->shape};
    return item.node->is_variable ? item.node->variable : (struct handle){0};
}

const union attr_item *node_item(const struct node *n, const char *key, enum attr_kind kind, size_t index)
{
    return n->def ? node_def_item(n->def, key, kind, index) : NULL;
}

const struct output *node_input(const struct node *n, size_t slot)
{
    return slot < n->input_count ? n->inputs[slot].tensor : NULL;
}

const struct tensor *node_constant(const struct node *n)
{
    return n->def ? node_def_constant(n->def) : NULL;
}

const char *plumbing_name(enum plumbing plumbing)
{
    static const char *const names[] = {[PLUMBING_NONE] = "model",
                                        [PLUMBING_SAVER] = "saver",
                                        [PLUMBING_INITIALIZER] = "initializers",
                                        [PLUMBING_TRAINING] = "gradients and optimizer",
                                        [PLUMBING_SUMMARY] = "summaries and checks",
                                        [PLUMBING_CAPTURE] = "captured variables"};
    return names[plumbing];
}

static bool is_plain_call(const struct node *n, const struct body *callee)
{
    return n->op == callee->name || node_has(n, OP_CALLS);
}

const struct body *node_callee(const struct graph *g, const struct node *n)
{
    const union attr_item *const f = node_has(n, OP_CALLS) ? node_item(n, "f", ATTR_FUNCTION, 0) : NULL;
    return map_get(&g->bodies_by_name, map_key(f ? f->function : n->op));
}

const struct node *edge_argument(const struct graph *g, const struct edge *e)
{
    const struct body *const callee = e->to && !e->is_control ? node_callee(g, e->to) : NULL;
    return callee && e->slot < callee->def->signature.input_count ? callee->arguments[e->slot] : NULL;
}

static const struct output *origin_within(const struct output *tensor, int *steps_left);

/* The origin of what is passed as a function's argument; NULL unless every call passes the same tensor. */
static const struct output *passed_as(const struct node *argument, int *steps_left)
{
    const struct output *agreed = NULL;
    VEC_EACH (i, &argument->body->callers) {
        const struct node *const call = argument->body->callers.at[i];
        const struct output *const passed =
            is_plain_call(call, argument->body) ? node_input(call, argument->argument) : NULL;
        const struct output *const origin = passed && --*steps_left > 0 ? origin_within(passed, steps_left) : NULL;
        if (!origin || (agreed && origin != agreed))
            return NULL;
        agreed = origin;
    }
    return agreed;
}

static const struct output *origin_within(const struct output *tensor, int *steps_left)
{
    while (--*steps_left > 0) {
        const struct node *const n = tensor->node;
        const struct output *const earlier = !n->def ? passed_as(n, steps_left)
                                             : node_has(n, OP_PASSES_ON) || node_has(n, OP_READS_VARIABLE)
                                                 ? node_input(n, 0)
                                                 : NULL;
        if (!earlier)
            break;
        tensor = earlier;
    }
    return tensor;
}

const struct output *tensor_origin(const struct output *tensor)
{
    int steps_left = 256; /* copies and calls can form cycles */
    return origin_within(tensor, &steps_left);
}

void graph_free(struct graph *g)
{
    for (size_t i = 0; i < g->body_count; i++) {
        VEC_FREE(&g->bodies[i].callers);
        map_free(&g->bodies[i].nodes_by_name);
        map_free(&g->bodies[i].tensors_by_name);
    }
    map_free(&g->bodies_by_name);
    VEC_FREE(&g->ports);
    graph_def_free(&g->def);
    free(g);
}

const struct quantization *tensor_quantization(const struct output *tensor)
{
    const struct node *const n = tensor ? tensor->node : NULL;
    return !n       ? NULL
           : n->def ? n->def->outputs[tensor->index].quantization
                    : n->body->def->arguments[n->argument].quantization;
}
