/* A model's inputs and outputs: as its file declares them, or else as its edges suggest. */
#include "base/limits.h"
#include "base/path.h"
#include "graph/passes.h"

#include <ctype.h>

typedef VEC(struct node *) node_list;

static enum plumbing plumbing_of_op(const struct node *n)
{
    if (node_has(n, OP_FOR_SAVER))
        return PLUMBING_SAVER;
    if (node_has(n, OP_FOR_SUMMARY))
        return PLUMBING_SUMMARY;
    if (node_has(n, OP_FOR_TRAINING))
        return PLUMBING_TRAINING;
    return node_has(n, OP_FOR_INITIALIZER) ? PLUMBING_INITIALIZER : PLUMBING_NONE;
}

/* By the scopes that TensorFlow's own helpers make, which it numbers when they repeat: save, save_1. */
static enum plumbing plumbing_of_name(const struct name *name)
{
    static const struct {
        const char *scope;
        enum plumbing plumbing;
    } scopes[] = {{"save", PLUMBING_SAVER},
                  {"Initializer", PLUMBING_INITIALIZER},
                  {"report_uninitialized_variables", PLUMBING_INITIALIZER},
                  {"report_uninitialized_resources", PLUMBING_INITIALIZER},
                  {"Read", PLUMBING_SAVER},
                  {"gradients", PLUMBING_TRAINING},
                  {"gradient_tape", PLUMBING_TRAINING}};
    struct bytes rest = name_bytes(name);
    for (struct bytes scope = bytes_cut(&rest, '/'); rest.len; scope = bytes_cut(&rest, '/')) {
        while (scope.len && (isdigit(scope.data[scope.len - 1]) || scope.data[scope.len - 1] == '_'))
            scope.len--;
        for (size_t i = 0; i < COUNT_OF(scopes); i++)
            if (bytes_is(scope, scopes[i].scope))
                return scopes[i].plumbing;
    }
    return name_is(name, "saver_filename") ? PLUMBING_SAVER : PLUMBING_NONE;
}

/* Marks nodes by scope and by op, and then whatever is computed from a gradient or from the saver's file name. */
static void mark_plumbing(struct body *top)
{
    node_list spreading = {0};
    for (struct node *n = top->nodes; n < top->nodes + top->node_count; n++) {
        n->plumbing = plumbing_of_name(n->name);
        const bool is_gradient = n->plumbing == PLUMBING_TRAINING;
        n->plumbing = n->plumbing ? n->plumbing : plumbing_of_op(n);
        if (!n->plumbing && node_has(n, OP_PLACEHOLDER) && n->output_count && n->outputs[0].dtype == DTYPE_RESOURCE)
            n->plumbing = PLUMBING_CAPTURE;
        if (is_gradient || name_is(n->name, "saver_filename"))
            VEC_PUSH(&spreading, n);
    }
    while (spreading.len) {
        const struct node *const n = spreading.at[--spreading.len];
        for (size_t i = 0; i < n->consumer_count; i++) {
            struct node *const to = n->consumers[i]->to;
            if (!to->plumbing && !n->consumers[i]->is_control) {
                to->plumbing = n->plumbing;
                VEC_PUSH(&spreading, to);
            }
        }
    }
    VEC_FREE(&spreading);
}

static void add_port(struct graph *g, struct port port)
{
    struct node *const n = port.item.tensor ? port.item.tensor->node : NULL;
    if (n) {
        struct output *const tensor = &n->outputs[port.item.tensor->index];
        *(port.def.is_output ? &tensor->is_output : &tensor->is_input) = true;
        port.def.dtype = port.def.dtype ? port.def.dtype : tensor->dtype;
        port.def.shape = tensor->shape = shape_better(port.def.shape, tensor->shape);
    }
    VEC_PUSH(&g->ports, port);
}

static bool is_port(const struct output *tensor, bool is_output)
{
    return tensor && (is_output ? tensor->is_output : tensor->is_input);
}

static void add_declared(struct graph *g, struct port_def def)
{
    const struct item found = body_find(g->bodies, name_bytes(def.tensor));
    const struct output *const tensor =
        found.node && found.node->name == def.tensor ? item_tensor(found) : found.tensor;
    if (def.signature || !is_port(tensor, def.is_output))
        add_port(g, (struct port){def, {tensor ? tensor->node : NULL, tensor}});
}

/* `tensor` is NULL for output 0 of an op whose outputs are not known. */
static void add_likely(struct graph *g, const struct node *n, const struct output *tensor, bool is_output)
{
    if (is_port(tensor, is_output))
        return;
    g->def.spent.name_bytes += sizeof(struct port) + n->name->len;
    if (g->def.spent.name_bytes > LIMIT_MADE_NAME_BYTES) {
        if (!g->def.warning.text[0])
            error_set(&g->def.warning,
                      "the likely inputs and outputs are past the limit of 64 MiB in all; the rest are left out");
        return;
    }
    struct buffer name = {0};
    item_name(&name, (struct item){n, tensor});
    buffer_repeat(&name, ":0", !tensor);
    add_port(
        g, (struct port){{.tensor = name_intern(buffer_bytes(&name)), .is_output = is_output}, {n, tensor}, is_output});
    buffer_free(&name);
}

/* Adds the inputs, and returns what reaches each node from outside; NULL if nothing comes in. */
static enum reach *add_inputs(struct graph *g)
{
    struct body *const top = &g->bodies[0];
    enum reach *const reach = xcalloc(top->node_count, sizeof *reach);
    node_list pending = {0};
    for (struct node *n = top->nodes; n < top->nodes + top->node_count; n++) {
        const bool has_default = node_has(n, OP_HAS_DEFAULT);
        /* Freezing a loop leaves these behind. */
        const bool is_left_over =
            !n->consumer_count && bytes_starts(path_leaf(name_bytes(n->name)), "unused_control_flow_input");
        const bool is_input = node_has(n, OP_INPUT) && n->output_count && !is_left_over &&
                              (has_default ? !n->plumbing : !node_input(n, 0)) &&
                              !(node_has(n, OP_TORCH_PORT) && n->input_count);
        if (is_input)
            add_likely(g, n, &n->outputs[0], false);
        if ((is_input && !n->plumbing) || node_has(n, OP_READS_PIPELINE)) {
            reach[n - top->nodes] = REACH_DATA;
            VEC_PUSH(&pending, n);
        }
    }
    const bool any = pending.len > 0;
    while (pending.len) {
        const struct node *const n = pending.at[--pending.len];
        const enum reach passed = node_has(n, OP_MEASURES) ? REACH_SHAPE : reach[n - top->nodes];
        for (size_t i = 0; i < n->consumer_count; i++) {
            struct node *const to = n->consumers[i]->to;
            if (n->consumers[i]->is_control || reach[to - top->nodes] >= passed)
                continue;
            VEC_PUSH(&pending, to);
            reach[to - top->nodes] = passed;
        }
    }
    VEC_FREE(&pending);
    if (!any)
        free(reach);
    return any ? reach : NULL;
}

/* Traces and PyTorch's graphs say what their results are. */
static bool add_stated_outputs(struct graph *g)
{
    const size_t before = g->ports.len;
    for (struct node *n = g->bodies[0].nodes; n < g->bodies[0].nodes + g->bodies[0].node_count; n++) {
        if (node_has(n, OP_RETURNS) && node_input(n, 0))
            add_likely(g, n->inputs[0].from, n->inputs[0].tensor, true);
        else if (node_has(n, OP_TORCH_PORT) && n->input_count && n->output_count)
            add_likely(g, n, &n->outputs[0], true);
    }
    return g->ports.len > before;
}

static void add_likely_outputs(struct graph *g, const enum reach *reach)
{
    const struct body *const top = &g->bodies[0];
    bool *const is_result = results_judge(top, reach);
    for (const struct node *n = top->nodes; n < top->nodes + top->node_count; n++) {
        /* A Merge's second output only says which input arrived. */
        const size_t count = n->output_count && !node_has(n, OP_MERGES) ? n->output_count : 1;
        for (size_t i = 0; is_result[n - top->nodes] && i < count; i++)
            add_likely(g, n, n->output_count ? &n->outputs[i] : NULL, true);
    }
    free(is_result);
}

/* Returns whether there are any. */
static bool add_all_declared(struct graph *g, bool outputs)
{
    const size_t before = g->ports.len;
    VEC_EACH (i, &g->def.ports)
        if (g->def.ports.at[i].is_output == outputs)
            add_declared(g, g->def.ports.at[i]);
    return g->ports.len > before;
}

static int compare_ports(const void *a, const void *b)
{
    const struct port_def *const x = a;
    const struct port_def *const y = b;
    if (x->signature != y->signature)
        return name_compare(x->signature, y->signature);
    return x->is_output != y->is_output ? ORDER(x->is_output, y->is_output) : name_compare(x->key, y->key);
}

void ports_survey(struct graph *g)
{
    if (graph_dialect(g)->has_plumbing)
        mark_plumbing(&g->bodies[0]);
    if (graph_has_signatures(g)) {
        VEC_SORT(&g->def.ports, compare_ports);
        VEC_EACH (i, &g->def.ports)
            add_declared(g, g->def.ports.at[i]);
        return;
    }
    add_all_declared(g, false);
    enum reach *const reach = add_inputs(g);
    if (!add_all_declared(g, true) && !add_stated_outputs(g))
        add_likely_outputs(g, reach);
    free(reach);
}
