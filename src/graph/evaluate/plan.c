#include "graph/evaluate/plan.h"

#include "graph/evaluate/machine.h"

enum { MOST_CALLS_SKIPPED = 64 };

struct visit {
    const struct node *node;
    uint32_t next_input;
};

struct planner {
    struct evaluation_plan plan;
    const struct body *body;
    const struct fed *feeds;
    struct map fed; /* a tensor -> its feed */
    uint32_t *first_slots;
    bool *is_seen;
    VEC(struct visit) path;
};

/* Skips the IdentityN that an inlined call leaves, so that one of its results can be computed without the others. */
static const struct output *source_of(const struct planner *p, const struct output *t)
{
    for (int i = 0; i < MOST_CALLS_SKIPPED && t && node_is(t->node, "IdentityN") && !map_get(&p->fed, map_key(t)); i++)
        t = node_input(t->node, t->index);
    return t;
}

/* In a TensorFlow 1 cond, an op with no inputs belongs to a branch through a control edge from a copy of a Switch. */
static const struct output *gate_of(const struct edge *e)
{
    const struct output *const copied = e->from && node_has(e->from, OP_PASSES_ON) ? node_input(e->from, 0) : NULL;
    return copied && node_has(copied->node, OP_SWITCHES) && e->from->output_count ? e->from->outputs : NULL;
}

static bool comes_from_outside(const struct node *n)
{
    return (node_has(n, OP_MUST_BE_FED) && !n->input_count) || node_has(n, OP_READS_PIPELINE) ||
           node_has(n, OP_PARSES_EXAMPLE) || node_has(n, OP_PARSES_SEQUENCE);
}

/* NULL if the op can do without it. */
static const struct output *needed_input(const struct planner *p, const struct node *n, uint32_t index)
{
    const struct edge *const e = &n->inputs[index];
    if (comes_from_outside(n))
        return NULL;
    if (e->is_control)
        return source_of(p, gate_of(e));
    return index && op_only_passes_on(n) ? NULL : source_of(p, e->tensor);
}

/* NO_SLOT for a tensor that closes a cycle. */
static uint32_t use(struct planner *p, const struct output *t)
{
    const struct fed *const fed = t ? map_get(&p->fed, map_key(t)) : NULL;
    if (!t || (!fed && p->first_slots[t->node - p->body->nodes] == NO_SLOT))
        return NO_SLOT;
    const uint32_t slot = fed ? (uint32_t)(fed - p->feeds) : p->first_slots[t->node - p->body->nodes] + t->index;
    if (!p->plan.uses.at[slot]++ && !fed && comes_from_outside(t->node))
        VEC_PUSH(&p->plan.missing, t);
    return slot;
}

static void add_op(struct planner *p, const struct node *n)
{
    uint32_t *const inputs = ARENA_NEW(&p->plan.arena, uint32_t, n->input_count);
    struct planned_op op = {n, inputs, .first_output = (uint32_t)p->plan.uses.len};
    const uint32_t taken = comes_from_outside(n) ? 0 : op_only_passes_on(n) ? MIN(1, n->input_count) : n->input_count;
    for (uint32_t i = 0; i < taken; i++)
        if (!n->inputs[i].is_control)
            inputs[op.input_count++] = use(p, needed_input(p, n, i));
    for (uint32_t i = 0; i < n->input_count; i++)
        if (n->inputs[i].is_control && needed_input(p, n, i))
            inputs[op.input_count + op.gate_count++] = use(p, needed_input(p, n, i));
    for (uint32_t i = 0; i < n->output_count; i++)
        VEC_PUSH(&p->plan.uses, 0);
    p->first_slots[n - p->body->nodes] = op.first_output;
    VEC_PUSH(&p->plan.ops, op);
}

static void reach(struct planner *p, const struct output *t)
{
    if (!t || map_get(&p->fed, map_key(t)) || p->is_seen[t->node - p->body->nodes])
        return;
    p->is_seen[t->node - p->body->nodes] = true;
    VEC_PUSH(&p->path, (struct visit){t->node, 0});
}

/* Depth first, so that a weight is read just before it is used. */
static void add_target(struct planner *p, const struct output *target)
{
    reach(p, target);
    while (p->path.len) {
        struct visit *const v = &VEC_LAST(&p->path);
        if (v->next_input < v->node->input_count)
            reach(p, needed_input(p, v->node, v->next_input++));
        else
            add_op(p, p->path.at[--p->path.len].node);
    }
    uint32_t *const slot = ARENA_NEW(&p->plan.arena, uint32_t, 1);
    *slot = use(p, target);
    VEC_PUSH(&p->plan.ops, (struct planned_op){NULL, slot, 1});
}

struct evaluation_plan plan_make(const struct body *body, const struct output *const *targets, size_t target_count,
                                 const struct fed *feeds, size_t feed_count)
{
    struct planner p = {.body = body,
                        .feeds = feeds,
                        .first_slots = xcalloc(body->node_count, sizeof *p.first_slots),
                        .is_seen = xcalloc(body->node_count, sizeof *p.is_seen)};
    for (size_t i = 0; i < body->node_count; i++)
        p.first_slots[i] = NO_SLOT;
    for (size_t i = 0; i < feed_count; i++) {
        map_put_const(&p.fed, map_key(feeds[i].tensor), &feeds[i]);
        VEC_PUSH(&p.plan.uses, 0);
    }
    for (size_t i = 0; i < target_count; i++)
        add_target(&p, source_of(&p, targets[i]));
    free(p.first_slots);
    free(p.is_seen);
    map_free(&p.fed);
    VEC_FREE(&p.path);
    return p.plan;
}

void plan_free(struct evaluation_plan *p)
{
    VEC_FREE(&p->ops);
    VEC_FREE(&p->uses);
    VEC_FREE(&p->missing);
    arena_free(&p->arena);
}

void evaluation_inputs(const struct evaluation *e, output_list *missing, output_list *used)
{
    struct evaluation_plan plan = plan_make(e->graph->bodies, e->targets, e->target_count, e->feeds, e->feed_count);
    VEC_EACH (i, &plan.missing)
        VEC_PUSH(missing, plan.missing.at[i]);
    for (size_t i = 0; i < e->feed_count; i++)
        if (plan.uses.at[i])
            VEC_PUSH(used, e->feeds[i].tensor);
    plan_free(&plan);
}
