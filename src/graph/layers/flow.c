/* Which nodes lie on the way from a model's inputs to its outputs. */
#include "graph/layers/finder.h"

#include <string.h>

static const struct edge *past_copies(const struct edge *e)
{
    enum { LONGEST_CHAIN = 64 };
    for (int i = 0;
         i < LONGEST_CHAIN && e->tensor && node_is(e->from, "IdentityN") && e->tensor->index < e->from->input_count;
         i++)
        e = &e->from->inputs[e->tensor->index];
    return e;
}

const struct node *flow_source(const struct node *n, size_t slot)
{
    const struct edge *const e = slot < n->input_count ? past_copies(&n->inputs[slot]) : NULL;
    return e && !e->is_control ? e->from : NULL;
}

const struct node *flow_data_source(const struct finder *f, const struct node *n, size_t slot)
{
    const struct node *const from = flow_source(n, slot);
    return from && facts_of(f, from)->carries_data && !facts_of(f, n)->is_input ? from : NULL;
}

/* A control input, such as `training`. If drawn as an input, it would have a line to most layers. */
static bool is_switch(const struct node *n)
{
    static const char *const words[] = {"keep_prob", "dropout", "training", "learning_phase", "learning_rate"};
    const struct output *const tensor = n->outputs;
    for (size_t i = 0; i < COUNT_OF(words) && !tensor->shape.rank; i++)
        if (strcasestr(n->name->text, words[i]))
            return true;
    return tensor->shape.has_rank && !tensor->shape.rank && tensor->dtype != DTYPE_STRING;
}

static void find_inputs(struct finder *f, bool switches_too, node_list *found)
{
    const struct body *const top = f->graph->bodies;
    for (const struct node *n = top->nodes; n < top->nodes + top->node_count; n++) {
        const bool is_port = n->output_count && n->outputs[0].is_input && n->outputs[0].dtype != DTYPE_RESOURCE;
        /* An old Sequential has no input layer. */
        if (graph_dialect(f->graph)->nodes_are_layers && !n->input_count && !is_port) {
            facts_of(f, n)->carries_data = true;
            VEC_PUSH(found, n);
        }
        if (n->plumbing || !(node_has(n, OP_READS_PIPELINE) || (is_port && (switches_too || !is_switch(n)))))
            continue;
        facts_of(f, n)->is_input = facts_of(f, n)->carries_data = true;
        VEC_PUSH(found, n);
        for (size_t i = 1; n->output_count && i < n->outputs[0].shape.rank; i++)
            f->only_batch_is_unknown = f->only_batch_is_unknown && n->outputs[0].shape.sizes[i] >= 0;
    }
}

static void spread_data(struct finder *f)
{
    node_list pending = {0};
    f->only_batch_is_unknown = true;
    find_inputs(f, false, &pending);
    if (!pending.len)
        find_inputs(f, true, &pending);
    while (pending.len) {
        const struct node *const n = pending.at[--pending.len];
        for (size_t i = 0; i < n->consumer_count; i++) {
            const struct node *const to = n->consumers[i]->to;
            if (n->consumers[i]->is_control || facts_of(f, to)->carries_data || node_has(to, OP_MEASURES))
                continue;
            facts_of(f, to)->carries_data = true;
            VEC_PUSH(&pending, to);
        }
    }
    VEC_FREE(&pending);
}

/* A transposed convolution is marked as a gradient op, but counts as one only if its name suggests so. */
static bool is_plumbing(const struct finder *f, const struct node *n)
{
    const bool may_be_layer =
        facts_of(f, n)->kind->product == TRANSPOSED_CONVOLUTION || facts_of(f, n)->kind->role == ROLE_PASSES;
    return n->plumbing && (!may_be_layer || strstr(n->name->text, "gradient") || strstr(n->name->text, "save"));
}

static void add_in_order(struct finder *f, const struct node *last)
{
    struct visit {
        const struct node *node;
        uint32_t slot;
    };
    VEC(struct visit) path = {0};
    for (const struct node *next = last; next || path.len;) {
        if (next && !facts_of(f, next)->is_needed) {
            facts_of(f, next)->is_needed = true;
            VEC_PUSH(&path, (struct visit){next});
        }
        next = NULL;
        if (path.len && VEC_LAST(&path).slot < VEC_LAST(&path).node->input_count) {
            const uint32_t slot = VEC_LAST(&path).slot++;
            next = flow_data_source(f, VEC_LAST(&path).node, slot);
        } else if (path.len && !is_plumbing(f, path.at[--path.len].node)) {
            VEC_PUSH(&f->order, path.at[path.len].node);
        }
    }
    VEC_FREE(&path);
}

static void add_result(struct finder *f, struct item item)
{
    const struct edge start = {.from = item.tensor ? item.tensor->node : NULL,
                               .tensor = item.tensor ? &item.tensor->node->outputs[item.tensor->index] : NULL};
    const struct edge *const e = past_copies(&start);
    const struct node *const n = item.tensor ? e->from : item.node;
    if (n && facts_of(f, n)->carries_data)
        add_in_order(f, n);
    if (e->tensor)
        VEC_PUSH(&f->results, e->tensor);
}

void flow_trace(struct finder *f)
{
    const struct body *const top = f->graph->bodies;
    struct map kinds = {0};
    for (const struct node *n = top->nodes; n < top->nodes + top->node_count; n++) {
        facts_of(f, n)->kind = op_kind_of(f->graph, n, &kinds);
        f->has_variables = f->has_variables || (n->is_variable && n->variable.shape.rank);
    }
    map_free(&kinds);
    spread_data(f);
    VEC_EACH (i, &f->graph->ports)
        if (f->graph->ports.at[i].def.is_output)
            add_result(f, f->graph->ports.at[i].item);
    /* A graph that only trains, or only logs, has no outputs. */
    for (size_t i = f->order.len ? top->node_count : 0; i < top->node_count; i++)
        if (f->facts[i].carries_data && top->nodes[i].plumbing)
            add_in_order(f, &top->nodes[i]);
    VEC_EACH (i, &f->order) {
        for (size_t slot = 0; slot < f->order.at[i]->input_count; slot++) {
            const struct node *const from = flow_data_source(f, f->order.at[i], slot);
            if (from)
                facts_of(f, from)->data_uses++;
        }
    }
}
