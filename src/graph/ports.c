/* A model's inputs and outputs: as its signatures give them, or else as its edges suggest. */
#include "base/limits.h"
#include "graph/passes.h"

#include <ctype.h>
#include <fnmatch.h>

typedef VEC(struct node *) node_list;

static bool matches_any(const struct name *name, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, name->text, 0) == 0)
            return true;
    return false;
}

#define PATTERNS(...) ((const char *const[]){__VA_ARGS__, NULL})

static enum plumbing plumbing_of_op(const struct name *op)
{
    if (matches_any(op, PATTERNS("Save", "SaveV2", "SaveSlices", "Restore*", "MergeV2Checkpoints", "ShardedFile*")))
        return PLUMBING_SAVER;
    if (matches_any(op, PATTERNS("*Summary*", "Assert", "Print", "PrintV2")))
        return PLUMBING_SUMMARY;
    if (matches_any(op, PATTERNS("*Apply*", "*Grad", "*GradV?", "*Backprop*", "AssignAdd*", "AssignSub*",
                                 "*Scatter[AS][du][db]")))
        return PLUMBING_TRAINING;
    const char *const *const initializers =
        PATTERNS("Assign", "AssignVariableOp", "*IsInitializedOp", "IsVariableInitialized", "InitializeTable*",
                 "LookupTableImport*", "MakeIterator");
    return matches_any(op, initializers) ? PLUMBING_INITIALIZER : PLUMBING_NONE;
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

/* What is known of each kind of op, since there are few kinds and many nodes. */
struct op_traits {
    enum plumbing plumbing;
    bool is_placeholder, is_source, is_never_result;
};

static const struct op_traits *traits_of(struct map *known, const struct name *op)
{
    struct op_traits *traits = map_get(known, map_key(op));
    if (!traits) {
        traits = xmalloc(sizeof *traits);
        *traits = (struct op_traits){
            plumbing_of_op(op),
            matches_any(op, PATTERNS("Placeholder*", "_Arg", "_DeviceArg", "InputLayer", "IO Node")),
            matches_any(op, PATTERNS("IteratorGetNext*", "QueueDequeue*", "ReaderRead*")),
            matches_any(op, PATTERNS("Const", "Variable", "VariableV2", "VarHandleOp", "Placeholder*", "_Arg", "Shape",
                                     "ShapeN", "Size", "Rank", "Switch", "RefSwitch", "NextIteration", "Enter",
                                     "Stack*V2")),
        };
        map_put(known, map_key(op), traits);
    }
    return traits;
}

/* What is computed from gradients, or from summaries, is of the same kind. */
static void mark_plumbing(struct body *top, struct map *traits)
{
    node_list spreading = {0};
    for (struct node *n = top->nodes; n < top->nodes + top->node_count; n++) {
        n->plumbing = plumbing_of_name(n->name);
        const bool is_gradient = n->plumbing == PLUMBING_TRAINING;
        n->plumbing = n->plumbing ? n->plumbing : traits_of(traits, n->op)->plumbing;
        if (!n->plumbing && node_is(n, "Placeholder") && n->output_count && n->outputs[0].dtype == DTYPE_RESOURCE)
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
    g->spent.name_bytes += sizeof(struct port) + tensor->node->name->len;
    if (g->spent.name_bytes > LIMIT_MADE_NAME_BYTES) {
        if (!g->warning.text[0])
            error_set(&g->warning,
                      "the likely inputs and outputs are past the limit of 64 MiB in all; the rest are left out");
        return;
    }
    struct buffer name = {0};
    item_name(&name, (struct item){tensor->node, tensor});
    add_port(g, (struct port_def){.tensor = name_intern(buffer_bytes(&name)), .is_output = is_output}, tensor);
    buffer_free(&name);
}

/* Adds the inputs, and returns for each node whether data from outside reaches it; NULL if there is no such data. */
static bool *add_inputs(struct graph *g, struct map *traits)
{
    struct body *const top = &g->bodies[0];
    bool *const reached = xcalloc(top->node_count, sizeof *reached);
    node_list pending = {0};
    for (struct node *n = top->nodes; n < top->nodes + top->node_count; n++) {
        const struct op_traits *const op = traits_of(traits, n->op);
        const bool has_default = node_is(n, "PlaceholderWithDefault");
        const bool is_input = op->is_placeholder && n->output_count &&
                              (has_default ? !n->plumbing : !node_input(n, 0)) &&
                              !(node_is(n, "IO Node") && n->input_count);
        if (is_input)
            add_likely(g, &n->outputs[0], false);
        reached[n - top->nodes] = (is_input && !n->plumbing) || op->is_source;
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

/* Nothing in the model proper takes it further. What only gradients take is a by-product, unless it is the loss. */
static bool is_an_end(const struct node *n)
{
    bool only_for_training = n->consumer_count > 0;
    for (size_t i = 0; i < n->consumer_count; i++) {
        const struct edge *const e = n->consumers[i];
        if (!e->to->plumbing && !(e->is_control && node_is(e->to, "NoOp")))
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
        if ((node_is(n, "_Retval") || node_is(n, "_DeviceRetval")) && node_input(n, 0))
            add_likely(g, n->inputs[0].tensor, true);
        else if (node_is(n, "IO Node") && n->input_count && n->output_count)
            add_likely(g, &n->outputs[0], true);
    }
    return g->ports.len > before;
}

static void add_likely_ports(struct graph *g, struct map *traits)
{
    struct body *const top = &g->bodies[0];
    bool *const reached = add_inputs(g, traits);
    const size_t candidates = add_stated_outputs(g) ? 0 : top->node_count;
    for (struct node *n = top->nodes; n < top->nodes + candidates; n++) {
        if (n->plumbing || traits_of(traits, n->op)->is_never_result || (reached && !reached[n - top->nodes]) ||
            !is_an_end(n))
            continue;
        /* A Merge's second output only says which input arrived. */
        for (size_t i = 0; i < MIN(n->output_count, node_is(n, "Merge") ? 1 : UINT32_MAX); i++)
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
    struct map traits = {0};
    mark_plumbing(top, &traits);
    VEC_SORT(&g->def.ports, compare_ports);
    VEC_EACH (i, &g->def.ports) {
        const struct name *const name = g->def.ports.at[i].tensor;
        const struct item found = body_find(top, name_bytes(name));
        struct node *const n = found.node ? &top->nodes[found.node - top->nodes] : NULL;
        const bool named = n && (found.tensor || (n->name == name && n->output_count));
        add_port(g, g->def.ports.at[i], named ? &n->outputs[found.tensor ? found.tensor->index : 0] : NULL);
    }
    if (!g->def.ports.len)
        add_likely_ports(g, &traits);
    map_free_values(&traits);
}
