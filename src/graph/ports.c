/* A model's inputs and outputs: as its signatures give them, or else as its edges suggest. */
#include "base/limits.h"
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

static void add_port(struct graph *g, struct port_def def, struct output *tensor)
{
    if (tensor) {
        *(def.is_output ? &tensor->is_output : &tensor->is_input) = true;
        def.dtype = def.dtype ? def.dtype : tensor->dtype;
        def.shape = tensor->shape = shape_better(def.shape, tensor->shape);
    }
    VEC_PUSH(&g->ports, (struct port){def, tensor});
}

static void add_likely(struct graph *g, struct output *tensor, bool is_output)
{
    if (is_output ? tensor->is_output : tensor->is_input)
        return;
    g->def.spent.name_bytes += sizeof(struct port) + tensor->node->name->len;
    if (g->def.spent.name_bytes > LIMIT_MADE_NAME_BYTES) {
        if (!g->def.warning.text[0])
            error_set(&g->def.warning,
                      "the likely inputs and outputs are past the limit of 64 MiB in all; the rest are left out");
        return;
    }
    struct buffer name = {0};
    item_name(&name, (struct item){tensor->node, tensor});
    add_port(g, (struct port_def){.tensor = name_intern(buffer_bytes(&name)), .is_output = is_output}, tensor);
    buffer_free(&name);
}

/* Adds the inputs, and returns for each node whether data from outside reaches it; NULL if there is no such data. */
static bool *add_inputs(struct graph *g)
{
    struct body *const top = &g->bodies[0];
    bool *const reached = xcalloc(top->node_count, sizeof *reached);
    node_list pending = {0};
    for (struct node *n = top->nodes; n < top->nodes + top->node_count; n++) {
        const bool has_default = node_has(n, OP_HAS_DEFAULT);
        const bool is_input = node_has(n, OP_INPUT) && n->output_count &&
                              (has_default ? !n->plumbing : !node_input(n, 0)) &&
                              !(node_has(n, OP_TORCH_PORT) && n->input_count);
        if (is_input)
            add_likely(g, &n->outputs[0], false);
        reached[n - top->nodes] = (is_input && !n->plumbing) || node_has(n, OP_READS_PIPELINE);
        if (reached[n - top->nodes])
            VEC_PUSH(&pending, n);
    }
    const bool any = pending.len > 0;
    while (pending.len) {
        const struct node *const n = pending.at[--pending.len];
        for (size_t i = 0; i < n->consumer_count; i++) {
            struct node *const to = n->consumers[i]->to;
            if (n->consumers[i]->is_control || reached[to - top->nodes])
                continue;
            VEC_PUSH(&pending, to);
            reached[to - top->nodes] = true;
        }
    }
    VEC_FREE(&pending);
    if (!any)
        free(reached);
    return any ? reached : NULL;
}

/* Whether only plumbing uses the node. One that only training uses does not count, unless it is named as a loss. */
static bool is_last_in_model(const struct node *n)
{
    bool only_for_training = n->consumer_count > 0;
    for (size_t i = 0; i < n->consumer_count; i++) {
        const struct edge *const e = n->consumers[i];
        if (!e->to->plumbing && !(e->is_control && node_has(e->to, OP_DOES_NOTHING)))
            return false;
        only_for_training = only_for_training && (e->to->plumbing == PLUMBING_TRAINING || e->is_control);
    }
    return !only_for_training || strcasestr(n->name->text, "loss") || strcasestr(n->name->text, "cost");
}

/* Traces and PyTorch's graphs say what their results are. */
static bool add_stated_outputs(struct graph *g)
{
    const size_t before = g->ports.len;
    for (struct node *n = g->bodies[0].nodes; n < g->bodies[0].nodes + g->bodies[0].node_count; n++) {
        if (node_has(n, OP_RETURNS) && node_input(n, 0))
            add_likely(g, n->inputs[0].tensor, true);
        else if (node_has(n, OP_TORCH_PORT) && n->input_count && n->output_count)
            add_likely(g, &n->outputs[0], true);
    }
    return g->ports.len > before;
}

static void add_likely_ports(struct graph *g)
{
    struct body *const top = &g->bodies[0];
    bool *const reached = add_inputs(g);
    const size_t candidates = add_stated_outputs(g) ? 0 : top->node_count;
    for (struct node *n = top->nodes; n < top->nodes + candidates; n++) {
        if (n->plumbing || node_has(n, OP_NEVER_RESULT) || (reached && !reached[n - top->nodes]) ||
            !is_last_in_model(n))
            continue;
        /* A Merge's second output only says which input arrived. */
        for (size_t i = 0; i < MIN(n->output_count, node_has(n, OP_MERGES) ? 1 : UINT32_MAX); i++)
            add_likely(g, &n->outputs[i], true);
    }
    free(reached);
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
    struct body *const top = &g->bodies[0];
    mark_plumbing(top);
    VEC_SORT(&g->def.ports, compare_ports);
    VEC_EACH (i, &g->def.ports) {
        const struct name *const name = g->def.ports.at[i].tensor;
        const struct item found = body_find(top, name_bytes(name));
        struct node *const n = found.node ? &top->nodes[found.node - top->nodes] : NULL;
        const bool named = n && (found.tensor || (n->name == name && n->output_count));
        add_port(g, g->def.ports.at[i], named ? &n->outputs[found.tensor ? found.tensor->index : 0] : NULL);
    }
    if (!g->def.ports.len)
        add_likely_ports(g);
}
