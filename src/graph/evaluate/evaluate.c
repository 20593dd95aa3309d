/* Executes a plan, giving each op its inputs and releasing every tensor after its last use. */
#include "data/op_index.h"
#include "graph/evaluate/machine.h"
#include "graph/evaluate/plan.h"

#include <pthread.h>

/* What it costs to start an op, which is what bounds a loop of small ones. */
enum { WORK_OF_AN_OP = 20000, WORK_OF_AN_EDGE = 500 };

struct frame {
    struct machine *machine;
    const struct evaluation_plan *plan;
    struct held *const *arguments;
    struct held **results; /* NULL at the top level, whose targets are delivered */
    size_t results_given;
    struct held **slots;
    uint32_t *uses_left;
    VEC(struct held *) inputs;
};

static struct map builtins;

static void index_builtins(void)
{
    static const struct builtin *const tables[] = {flow_builtins, list_builtins};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct builtin *row = tables[i]; row->ops; row++)
            op_index_add(&builtins, row->ops, row);
}

static const struct builtin *builtin_for(const struct node *n)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_builtins);
    return map_get(&builtins, map_key(n->op));
}

bool op_only_passes_on(const struct node *n)
{
    const struct builtin *const builtin = builtin_for(n);
    return builtin && builtin->run == operation_pass_on;
}

/* The update, if any, that this read of a variable waits for. Variables keep their saved values here, so such a read
 * would give the wrong value. */
static const struct node *awaited_change(const struct node *n)
{
    const struct output *const read = op_only_passes_on(n) ? node_input(n, 0) : NULL;
    for (size_t i = 0; read && i < n->input_count; i++) {
        const struct node *const from = n->inputs[i].is_control ? n->inputs[i].from : NULL;
        if (from && from->op && node_input(from, 0) == read &&
            (bytes_starts(name_bytes(from->op), "Assign") || node_has(from, OP_APPLIES_UPDATE)))
            return from;
    }
    return NULL;
}

static void call_directly(const struct operation *o)
{
    machine_call(o, NULL, 0, o->inputs, o->input_count, o->outputs, o->node->output_count);
}

static void dispatch(const struct operation *o)
{
    const struct graph *const g = o->machine->evaluation->graph;
    const struct node *const n = o->node;
    const struct builtin *const builtin = builtin_for(n);
    const struct node *const change = awaited_change(n);
    if (change)
        operation_refuse(o, "reads a variable after %s has changed it, and tftop changes none.", change->name->text);
    else if (map_get(&g->bodies_by_name, map_key(n->op)))
        call_directly(o);
    else if (n->is_variable || node_constant(n))
        operation_read_weight(o);
    else if (builtin && o->input_count >= builtin->least_inputs && n->output_count)
        builtin->run(o);
    else
        operation_run_kernel(o);
}

static struct held *in_slot(const struct frame *f, uint32_t slot)
{
    return slot == NO_SLOT ? NULL : f->slots[slot];
}

/* Refuses an op that lacks an input. Within a function, the outputs of an unknown op cannot be resolved, since that
 * needs the op's signature. */
static void refuse_lack(const struct operation *o)
{
    for (const struct edge *e = o->node->inputs; e < o->node->inputs + o->node->input_count; e++) {
        if (!e->is_control && !e->tensor && e->from && e->from->op && !e->from->signature) {
            operation_refuse(o, "needs %s (%s), an op that tftop does not run.", e->from->name->text,
                             e->from->op->text);
            return;
        }
    }
    operation_refuse(o, "has an input that is not in the graph, or that depends on the op itself.");
}

static void run_op(struct frame *f, const struct planned_op *op)
{
    const struct node *const n = op->node;
    struct held *worst = NULL;
    bool lacks_input = false;
    f->inputs.len = 0;
    for (uint32_t i = 0; i < op->input_count + op->gate_count; i++) {
        struct held *const h = in_slot(f, op->inputs[i]);
        VEC_PUSH(&f->inputs, h);
        lacks_input = lacks_input || !h;
        worst = h && h->state > (worst ? worst->state : HELD_PRESENT) ? h : worst;
    }
    const struct operation o = {
        f->machine, n, f->inputs.at, op->input_count, f->slots + op->first_output, f->uses_left + op->first_output};
    if (f->arguments && !n->def)
        operation_give_rest(&o, held_share(f->arguments[n->argument]));
    else if (worst && (lacks_input || !node_has(n, OP_MERGES)))
        operation_give_rest(&o, held_share(worst));
    else if (lacks_input)
        refuse_lack(&o);
    else
        dispatch(&o);
}

static void deliver(struct frame *f, struct held *h)
{
    const struct evaluation *const e = f->machine->evaluation;
    struct outcome outcome = {0};
    if (!h)
        outcome.refusal = "It depends on a tensor that is not in the graph.";
    else if (h->state == HELD_DEAD)
        outcome.refusal = "It is in a branch that is not taken with these inputs.";
    else if (h->is_list)
        outcome.refusal = "It is a list of tensors; ask for the op that stacks it.";
    else
        outcome = (struct outcome){h->array.data ? &h->array : NULL, h->culprit, h->refusal, h->wanting};
    e->deliver(e->context, f->results_given++, &outcome);
}

static void let_go(struct frame *f, uint32_t slot)
{
    held_release(f->machine, f->slots[slot]);
    f->slots[slot] = NULL;
}

static void take_step(struct frame *f, const struct planned_op *op)
{
    const uint32_t input_count = op->input_count + op->gate_count;
    const uint32_t output_count = op->node ? op->node->output_count : 0;
    if (!op->node && f->results)
        f->results[f->results_given++] = held_share(in_slot(f, op->inputs[0]));
    else if (!op->node)
        deliver(f, in_slot(f, op->inputs[0]));
    else if (machine_afford_bytes(f->machine, op->node, 0) &&
             machine_spend_work(f->machine, op->node,
                                WORK_OF_AN_OP + WORK_OF_AN_EDGE * ((uint64_t)op->node->input_count + output_count)))
        run_op(f, op);
    for (uint32_t i = 0; i < input_count; i++)
        if (op->inputs[i] != NO_SLOT && !--f->uses_left[op->inputs[i]])
            let_go(f, op->inputs[i]);
    for (uint32_t slot = op->first_output; slot < op->first_output + output_count; slot++)
        if (!f->uses_left[slot])
            let_go(f, slot);
}

static void take_feeds(struct frame *f)
{
    const struct evaluation *const e = f->machine->evaluation;
    for (size_t i = 0; i < e->feed_count; i++) {
        const struct array *const value = e->feeds[i].value;
        struct held *const h = f->slots[i] = held_new(f->machine, value->dtype, value->shape);
        h->array.data = value->data;
        culprit_trace(&(struct operation){f->machine, e->feeds[i].tensor->node}, h, false);
    }
}

static void run_frame(struct frame f)
{
    const size_t slot_count = f.plan->uses.len;
    f.slots = xcalloc(slot_count, sizeof(struct held *));
    f.uses_left = xcalloc(slot_count, sizeof *f.uses_left);
    VEC_EACH (i, &f.plan->uses)
        f.uses_left[i] = f.plan->uses.at[i];
    if (!f.results)
        take_feeds(&f);
    for (size_t i = 0; i < f.plan->ops.len && !f.machine->has_stopped; i++)
        take_step(&f, &f.plan->ops.at[i]);
    for (uint32_t slot = 0; slot < slot_count; slot++)
        let_go(&f, slot);
    free(f.slots);
    free(f.uses_left);
    VEC_FREE(&f.inputs);
}

/* NULL if a result is missing. */
static const struct evaluation_plan *plan_of(struct machine *m, const struct body *function)
{
    struct evaluation_plan *plan = map_get(&m->plans, map_key(function));
    const size_t count = function->def->signature.output_count;
    for (size_t i = 0; i < count; i++)
        if (!function->results[i].tensor)
            return NULL;
    if (plan)
        return plan;
    const struct output **const results = ARENA_NEW(&m->notes, const struct output *, count);
    for (size_t i = 0; i < count; i++)
        results[i] = function->results[i].tensor;
    plan = ARENA_NEW(&m->notes, struct evaluation_plan, 1);
    *plan = plan_make(function, results, count, NULL, 0);
    map_put(&m->plans, map_key(function), plan);
    return plan;
}

bool machine_call(const struct operation *o, const char *key, size_t index, struct held *const *arguments,
                  size_t argument_count, struct held **results, size_t result_count)
{
    struct machine *const m = o->machine;
    const union attr_item *const item = key ? node_item(o->node, key, ATTR_FUNCTION, index) : NULL;
    const struct name *const name = !key ? o->node->op : item ? item->function : NULL;
    const struct body *const function = name ? map_get(&m->evaluation->graph->bodies_by_name, map_key(name)) : NULL;
    const bool fits = function && function->def->signature.input_count == argument_count &&
                      function->def->signature.output_count == result_count;
    const struct evaluation_plan *const plan = fits && m->depth < LIMIT_CALL_DEPTH ? plan_of(m, function) : NULL;
    if (!plan) {
        operation_refuse(o, m->depth < LIMIT_CALL_DEPTH ? "calls a function that is missing, or does not fit it."
                                                        : "is past the limit on calls within calls.");
        return false;
    }
    if (!machine_spend_work(m, o->node, WORK_OF_AN_OP + WORK_OF_AN_EDGE * (argument_count + result_count)))
        return false;
    m->depth++;
    run_frame((struct frame){m, plan, arguments, results});
    m->depth--;
    for (size_t i = 0; i < result_count && !m->has_stopped; i++)
        results[i] = results[i] ? results[i] : held_in_state(m, HELD_DEAD);
    return !m->has_stopped;
}

static bool evaluate(const struct evaluation *e, bool is_rehearsal, struct error *err)
{
    struct machine m = {e, is_rehearsal, .error = err};
    struct evaluation_plan top = plan_make(e->graph->bodies, e->targets, e->target_count, e->feeds, e->feed_count);
    run_frame((struct frame){&m, &top});
    plan_free(&top);
    size_t cursor = 0;
    for (struct evaluation_plan *plan; (plan = map_next(&m.plans, &cursor));)
        plan_free(plan);
    map_free(&m.plans);
    arena_free(&m.notes);
    arena_free(&m.scratch);
    return !m.has_stopped;
}

bool evaluation_rehearse(const struct evaluation *e, struct error *err)
{
    return evaluate(e, true, err);
}

bool evaluation_run(const struct evaluation *e, struct error *err)
{
    return evaluate(e, false, err);
}

struct handle fed_type(const struct output *tensor)
{
    const struct handle type =
        tensor->node->is_variable ? tensor->node->variable : (struct handle){tensor->dtype, tensor->shape};
    return (struct handle){dtype_base(type.dtype), type.shape};
}
