#include "graph/layers/layers.h"

#include "base/alloc.h"
#include "graph/inline.h"
#include "graph/layers/finder.h"

static const struct node *const *keep(struct layers *out, const node_list *nodes)
{
    const struct node **const copy = ARENA_NEW(&out->arena, const struct node *, nodes->len);
    VEC_EACH (i, nodes)
        copy[i] = nodes->at[i];
    return copy;
}

/* Appends the op, preceded by the reads, constants and arithmetic on them that no earlier op has claimed. */
static void claim(const struct finder *f, const struct node *op, node_list *ops)
{
    struct visit {
        const struct node *node;
        uint32_t slot;
    };
    VEC(struct visit) path = {0};
    VEC_PUSH(&path, (struct visit){op});
    while (path.len) {
        struct visit *const last = &VEC_LAST(&path);
        if (last->slot == last->node->input_count) {
            VEC_PUSH(ops, path.at[--path.len].node);
            continue;
        }
        const struct node *const from = flow_source(last->node, last->slot++);
        if (from && !facts_of(f, from)->carries_data && !facts_of(f, from)->is_claimed) {
            facts_of(f, from)->is_claimed = true;
            VEC_PUSH(&path, (struct visit){from});
        }
    }
    VEC_FREE(&path);
}

static void gather_ops(const struct finder *f, const struct group *g, struct layers *out, struct layer *layer)
{
    node_list ops = {0};
    node_list weights = {0};
    VEC_EACH (i, &g->ops)
        claim(f, g->ops.at[i], &ops);
    for (size_t i = 0; i < ops.len && !g->is_input; i++) {
        const uint64_t parameters = weight_parameters(f, ops.at[i]);
        layer->parameters = count_sum(layer->parameters, parameters);
        if (parameters)
            VEC_PUSH(&weights, ops.at[i]);
    }
    layer->ops = keep(out, &ops);
    layer->op_count = (uint32_t)ops.len;
    layer->weights = keep(out, &weights);
    layer->weight_count = (uint32_t)weights.len;
    VEC_FREE(&ops);
    VEC_FREE(&weights);
}

/* The last tensor that another layer uses; or else its last op's first. */
static const struct output *main_output(const struct finder *f, const struct group *g)
{
    for (size_t i = g->ops.len; i-- > 0;) {
        const struct node *const n = g->ops.at[i];
        for (size_t j = 0; j < n->consumer_count; j++) {
            const struct group *const user = facts_of(f, n->consumers[j]->to)->group;
            if (user && user != g && n->consumers[j]->tensor)
                return n->consumers[j]->tensor;
        }
    }
    return item_tensor((struct item){VEC_LAST(&g->ops)});
}

static struct layer layer_of(const struct finder *f, const struct group *g, struct layers *out)
{
    uint32_t *const inputs = ARENA_NEW(&out->arena, uint32_t, g->inputs.len);
    struct layer layer = {.inputs = inputs, .is_input = g->is_input, .output = main_output(f, g)};
    /* They are sorted, so any that repeat are side by side. */
    VEC_EACH (i, &g->inputs)
        if (i == 0 || g->inputs.at[i] != g->inputs.at[i - 1])
            inputs[layer.input_count++] = g->inputs.at[i]->place;
    gather_ops(f, g, out, &layer);
    layer.multiply_adds = graph_dialect(f->graph)->nodes_are_layers ? 0 : layer_multiply_adds(f, &layer);
    VEC_EACH (i, &g->ops) {
        const struct layer_counts *const counts = g->ops.at[i]->def->counts;
        layer.parameters = count_sum(layer.parameters, parameters_in_functions(f, g->ops.at[i]));
        layer.parameters = count_sum(layer.parameters, counts ? counts->parameters : 0);
        layer.multiply_adds = count_sum(layer.multiply_adds, counts ? counts->multiply_adds : 0);
    }
    return layer;
}

static void mark_outputs(const struct finder *f, struct layers *out)
{
    for (size_t i = f->results.len; i-- > 0;) {
        const struct group *const g = facts_of(f, f->results.at[i]->node)->group;
        if (g) {
            out->each.at[g->place].is_output = true;
            out->each.at[g->place].output = f->results.at[i];
        }
    }
}

/* A copy of a tensor may lack a shape even though the original has one. */
static struct shape shape_of(const struct output *tensor)
{
    const struct output *const copied =
        tensor && tensor->node->input_count == 1 && node_has(tensor->node, OP_TORCH_PORT) ? node_input(tensor->node, 0)
                                                                                          : NULL;
    return copied ? shape_better(copied->shape, tensor->shape) : tensor ? tensor->shape : (struct shape){0};
}

static void add_to(struct layers *out, uint64_t *total, uint64_t count)
{
    const uint64_t sum = count_sum(*total, count);
    out->sums_are_partial = out->sums_are_partial || sum == UNKNOWN_COUNT;
    *total = sum == UNKNOWN_COUNT ? *total : sum;
}

static void finder_free(struct finder *f)
{
    VEC_EACH (i, &f->groups) {
        VEC_FREE(&f->groups.at[i]->ops);
        VEC_FREE(&f->groups.at[i]->inputs);
        VEC_FREE(&f->groups.at[i]->users);
    }
    VEC_FREE(&f->groups);
    VEC_FREE(&f->order);
    VEC_FREE(&f->results);
    map_free(&f->multiplying);
    arena_free(&f->scratch);
}

struct layers *layers_find_fixed(const struct graph *g, const struct name *signature, const fixed_shapes *shapes)
{
    struct layers *const out = xcalloc(1, sizeof *out);
    out->inlined = signature || shapes->len || !graph_is_flat(g) ? graph_inline_fixed(g, signature, shapes) : NULL;
    out->flat = out->inlined ? out->inlined : g;
    struct finder f = {out->flat};
    f.is_counted = ARENA_NEW(&f.scratch, bool, out->flat->body_count);
    f.facts = ARENA_NEW(&f.scratch, struct node_facts, out->flat->bodies[0].node_count);
    flow_trace(&f);
    scopes_survey(&f);
    groups_form(&f);
    groups_order(&f);
    cost_survey_functions(&f);
    VEC_EACH (i, &f.groups) {
        const struct layer layer = layer_of(&f, f.groups.at[i], out);
        VEC_PUSH(&out->each, layer);
    }
    mark_outputs(&f, out);
    layers_name(&f, out);
    VEC_EACH (i, &out->each) {
        struct layer *const layer = &out->each.at[i];
        layer->shape = shape_of(layer->output);
        layer_describe(&f, f.groups.at[i], layer);
        add_to(out, &out->parameters, layer->parameters);
        add_to(out, &out->multiply_adds, layer->multiply_adds);
    }
    finder_free(&f);
    return out;
}

struct layers *layers_find(const struct graph *g, const struct name *signature)
{
    return layers_find_fixed(g, signature, &(fixed_shapes){0});
}

void layers_free(struct layers *l)
{
    if (l->inlined)
        graph_free(l->inlined);
    arena_free(&l->arena);
    VEC_FREE(&l->each);
    free(l);
}
