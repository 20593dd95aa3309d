#include "graph/graph.h"

#include <ctype.h>

struct item body_find(const struct body *body, struct bytes name)
{
    const struct node *const whole = map_get(&body->nodes_by_name, map_key(name_find(name)));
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
    buffer_add(out, name_bytes(item.node->name));
    if (item.tensor) {
        char index[NUMBER_TEXT_MAX];
        buffer_putc(out, ':');
        buffer_add(out, bytes_at(index, number_format(number_u64(item.tensor->index), index)));
    }
}

struct handle item_type(struct item item)
{
    if (item.tensor)
        return (struct handle){item.tensor->dtype, item.tensor->shape};
    return item.node->is_variable ? item.node->variable : (struct handle){0};
}

const struct attr *node_attr(const struct node *n, const char *key)
{
    const struct attr *const own = n->def ? attr_find(n->def->attrs, key) : NULL;
    return own || !n->signature ? own : attr_find(n->signature->defaults, key);
}

const union attr_item *node_item(const struct node *n, const char *key, enum attr_kind kind, size_t index)
{
    const struct attr *const attr = node_attr(n, key);
    return attr && attr->kind == kind && index < attr->count ? &attr->items[index] : NULL;
}

const struct output *node_input(const struct node *n, size_t slot)
{
    return slot < n->input_count ? n->inputs[slot].tensor : NULL;
}

const struct tensor *node_constant(const struct node *n)
{
    const union attr_item *const value =
        node_is(n, "Const") || node_is(n, "HostConst") ? node_item(n, "value", ATTR_TENSOR, 0) : NULL;
    return value ? value->tensor : NULL;
}

bool node_arg_count(const struct node *n, const struct arg_def *arg, size_t *count)
{
    *count = 1;
    if (arg->type_list_attr) {
        const struct attr *const types = node_attr(n, arg->type_list_attr->text);
        *count = types ? types->count : 0;
        return types && (types->kind == ATTR_TYPE || types->kind == ATTR_NONE);
    }
    if (arg->number_attr) {
        const union attr_item *const number = node_item(n, arg->number_attr->text, ATTR_INT, 0);
        *count = number ? (size_t)CLAMP(number->integer, 0, INT32_MAX) : 0;
        return number && number->integer >= 0;
    }
    return true;
}

bool node_arg_start(const struct node *n, bool is_output, struct bytes arg, size_t *start, size_t *count)
{
    enum { MOST_PASSED = 4096 };
    const struct op_def *const op = n->signature;
    const size_t args = !op ? 0 : is_output ? op->output_count : op->input_count;
    *start = 0;
    for (size_t i = 0; i < MIN(args, MOST_PASSED); i++, *start += *count) {
        const struct arg_def *const def = is_output ? &op->outputs[i] : &op->inputs[i];
        const bool counted = node_arg_count(n, def, count);
        const bool found = bytes_equal(name_bytes(def->name), arg);
        if (found || !counted)
            return found;
    }
    return false;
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

bool node_passes_on(const struct node *n)
{
    static const char *const ops[] = {"Identity", "RefIdentity", "StopGradient", "Snapshot", "PreventGradient"};
    for (size_t i = 0; i < COUNT_OF(ops); i++)
        if (node_is(n, ops[i]))
            return true;
    return false;
}

static bool is_plain_call(const struct node *n, const struct body *callee)
{
    return n->op == callee->name || node_is(n, "PartitionedCall") || node_is(n, "StatefulPartitionedCall");
}

const struct node *edge_argument(const struct graph *g, const struct edge *e)
{
    const union attr_item *const f = e->to ? node_item(e->to, "f", ATTR_FUNCTION, 0) : NULL;
    const struct body *const callee = e->to ? map_get(&g->bodies_by_name, map_key(f ? f->function : e->to->op)) : NULL;
    const bool arrives =
        callee && !e->is_control && is_plain_call(e->to, callee) && e->slot < callee->def->signature.input_count;
    return arrives ? callee->arguments[e->slot] : NULL;
}

static const struct output *origin_within(const struct output *tensor, int *steps_left);

/* Only if every call passes the same thing. */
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
                                             : node_passes_on(n) || node_is(n, "ReadVariableOp") ? node_input(n, 0)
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
    }
    map_free(&g->bodies_by_name);
    VEC_FREE(&g->ports);
    graph_def_free(&g->def);
    free(g);
}
