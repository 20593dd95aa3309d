/* Infers the shapes of a whole graph.
 *
 * A frame is one evaluation of a body. Each call evaluates its function in a frame, with the facts of its own
 * arguments, to learn its results. Each body also gets one "shown" frame, which gives the shapes that the user sees.
 * Those are evaluated callers first, and their arguments have the facts that all the calls agree on.
 *
 * Loops start from all that is known on entry, and are iterated until the facts stop changing. */
#include "graph/shapes/infer.h"

#include "graph/compute/kernel.h"
#include "graph/passes.h"
#include "graph/shapes/order.h"

/* What is worked out once for each node. */
struct node_plan {
    const struct rule *rule;
    const struct kernel *kernel;
    const struct output *pushed; /* what a pop from a stack gives; it counts as a last input */
    uint32_t first_fact;         /* where its outputs are among a frame's facts */
    uint32_t turn;               /* its place in the order */
};

struct body_plan {
    const struct node **order;
    struct node_plan *nodes;
    size_t fact_count, cost;
    struct fact *passed; /* what the calls noted so far agree on */
    size_t calls_noted;
    bool is_queued;
};

struct inference {
    struct graph *graph;
    struct arena arena;
    struct body_plan *plans;
    VEC(struct body *) queue; /* of bodies to be shown */
    size_t steps, most_steps, depth;
    struct shape last_shown; /* neighbours often have the same shape, and share it */
    int64_t next_symbol;
    bool is_noting;
};

struct frame {
    struct inference *inference;
    const struct body *body;
    const struct body_plan *plan;
    const struct fact *arguments; /* NULL if nothing is known of them */
    struct fact *facts;
    struct shape *inferred; /* before the stated shape is added; NULL unless the frame is shown */
    uint8_t *changed_in;    /* for each node, the last sweep that changed it */
    uint8_t sweep;          /* from 1 */
    bool has_loop;
    int64_t first_symbol;
    VEC(struct fact) inputs, outputs;
};

static const struct node_plan *plan_of(const struct frame *f, const struct node *n)
{
    return &f->plan->nodes[n - f->body->nodes];
}

static struct fact fact_of(const struct frame *f, const struct output *tensor)
{
    return tensor ? f->facts[plan_of(f, tensor->node)->first_fact + tensor->index] : (struct fact){0};
}

static bool closes_cycle(const struct frame *f, const struct output *from, const struct node *to)
{
    return from && plan_of(f, from->node)->turn >= plan_of(f, to)->turn;
}

static void plan_body(struct inference *in, const struct body *body)
{
    struct body_plan *const plan = &in->plans[body - in->graph->bodies];
    plan->order = body_order(body, &in->arena);
    plan->nodes = ARENA_NEW(&in->arena, struct node_plan, body->node_count);
    plan->cost = body->def ? 1 + body->def->signature.output_count : 1;
    for (uint32_t turn = 0; turn < body->node_count; turn++) {
        const struct node *const n = plan->order[turn];
        const bool is_call = map_get(&in->graph->bodies_by_name, map_key(n->op));
        const struct rule *const rule = is_call ? &direct_call_rule : rule_for(in->graph, n);
        plan->nodes[n - body->nodes] =
            (struct node_plan){rule, rule && !is_call ? kernel_for_folding(rule_folding_op(in->graph, n)) : NULL,
                               tensor_pushed_for(n), (uint32_t)plan->fact_count, turn};
        plan->fact_count += n->output_count;
        plan->cost += 1 + n->input_count + n->output_count;
    }
    in->most_steps = MIN(in->most_steps + plan->cost * LIMIT_INFERENCE_RATIO, LIMIT_INFERENCE_STEPS);
}

static bool has_room(const struct inference *in)
{
    return in->arena.total < LIMIT_INFERENCE_BYTES;
}

/* Only the small tensors that a shape might be computed from. */
static bool is_worth_folding(enum dtype dtype, struct shape shape)
{
    const bool is_float = dtype == DTYPE_FLOAT32 || dtype == DTYPE_FLOAT64;
    uint64_t count;
    return (is_float || dtype == DTYPE_INT32 || dtype == DTYPE_INT64 || dtype == DTYPE_BOOL) &&
           shape_count(shape, &count) && count <= (is_float ? LIMIT_INFERRED_RANK : LIMIT_FOLDED_ELEMENTS);
}

static void fold(const struct kernel *kernel, const struct step *s)
{
    if (s->input_count > LIMIT_FOLDED_ELEMENTS || s->node->output_count > LIMIT_FOLDED_ELEMENTS)
        return;
    for (size_t i = 0; i < s->node->output_count; i++)
        if (is_worth_folding(s->node->outputs[i].dtype, s->outputs[i].shape))
            s->outputs[i].value = kernel_run(kernel, s, i);
}

/* In the first sweep a loop's Merge ignores its back edge. For any other op, a back edge carries no facts. */
static struct step prepare(struct frame *f, const struct node *n)
{
    f->inputs.len = 0;
    VEC_RESERVE(&f->inputs, n->input_count);
    for (const struct edge *e = n->inputs; e < n->inputs + n->input_count; e++) {
        const bool is_back = closes_cycle(f, e->tensor, n);
        const bool is_loop = is_back && node_has(n, OP_MERGES) && f->sweep < LIMIT_LOOP_ROUNDS;
        f->has_loop = f->has_loop || is_loop;
        if (!e->is_control && !(is_loop && f->sweep == 1))
            f->inputs.at[f->inputs.len++] = is_back && !is_loop ? (struct fact){0} : fact_of(f, e->tensor);
    }
    if (plan_of(f, n)->pushed && !closes_cycle(f, plan_of(f, n)->pushed, n))
        VEC_PUSH(&f->inputs, fact_of(f, plan_of(f, n)->pushed));
    VEC_RESERVE(&f->outputs, n->output_count);
    memset(f->outputs.at, 0, n->output_count * sizeof *f->outputs.at);
    return (struct step){
        n, plan_of(f, n)->rule, f->inputs.at, f->inputs.len, f->outputs.at, &f->inference->arena, f->inference};
}

/* Gives each unknown size a symbol, which is the same in every sweep. */
static void name_unknown_sizes(const struct frame *f, struct fact *fact, size_t position)
{
    for (uint32_t first = 0; first < fact->shape.rank; first++) {
        if (fact->shape.sizes[first] != SIZE_UNKNOWN)
            continue;
        struct dims d = dims_of(fact->shape);
        for (int i = 0; i < d.rank; i++)
            if (d.at[i] == SIZE_UNKNOWN)
                d.at[i] = f->first_symbol - (int64_t)position * LIMIT_INFERRED_RANK - i;
        fact->shape = dims_keep(d, &f->inference->arena);
        return;
    }
}

static void take_argument(const struct frame *f, const struct node *n, struct fact *out)
{
    if (f->arguments)
        *out = f->arguments[n->argument];
    if (n->variable.shape.has_rank && !contents_dims(out->contents).has_rank && n->outputs->dtype == DTYPE_RESOURCE)
        out->contents = contents_declared(dims_of(n->variable.shape), NULL, &f->inference->arena);
}

/* Whether anything about the node changed. */
static bool visit(struct frame *f, const struct node *n)
{
    const struct node_plan *const plan = plan_of(f, n);
    const struct step s = prepare(f, n);
    if (!n->def) {
        take_argument(f, n, s.outputs);
    } else if (s.rule && has_room(f->inference)) {
        s.rule->apply(&s);
        if (plan->kernel)
            fold(plan->kernel, &s);
    }
    bool changed = false;
    for (size_t i = 0, at = plan->first_fact; i < n->output_count; i++, at++) {
        if (!has_room(f->inference))
            s.outputs[i] = (struct fact){0};
        else if (f->sweep > 1 && node_has(n, OP_MERGES)) /* facts only become more general, so loops converge */
            s.outputs[i] = fact_either(&s.outputs[i], &f->facts[at], s.arena);
        if (f->inferred)
            f->inferred[at] = s.outputs[i].shape;
        if (has_room(f->inference)) {
            fact_add_stated(&s.outputs[i], n->outputs[i].shape, s.arena);
            name_unknown_sizes(f, &s.outputs[i], at);
        }
        changed = changed || !fact_equal(&s.outputs[i], &f->facts[at]);
        f->facts[at] = s.outputs[i];
    }
    return changed;
}

static bool has_changed_for(const struct frame *f, const struct output *tensor, const struct node *n)
{
    const bool is_back = closes_cycle(f, tensor, n);
    return (is_back && (f->sweep == 2 || f->sweep == LIMIT_LOOP_ROUNDS)) ||
           (tensor && f->changed_in[tensor->node - f->body->nodes] + is_back >= f->sweep);
}

static bool is_stale(const struct frame *f, const struct node *n)
{
    bool stale = f->sweep == 1 || has_changed_for(f, plan_of(f, n)->pushed, n);
    for (size_t i = 0; !stale && i < n->input_count; i++)
        stale = has_changed_for(f, n->inputs[i].tensor, n);
    return stale;
}

static struct frame frame_run(struct inference *in, const struct body *body, const struct fact *arguments,
                              bool is_shown)
{
    const struct body_plan *const plan = &in->plans[body - in->graph->bodies];
    struct frame f = {.inference = in,
                      .body = body,
                      .plan = plan,
                      .arguments = arguments,
                      .facts = xcalloc(plan->fact_count, sizeof *f.facts),
                      .inferred = is_shown ? xcalloc(plan->fact_count, sizeof *f.inferred) : NULL,
                      .changed_in = xcalloc(body->node_count, sizeof *f.changed_in),
                      .first_symbol = in->next_symbol};
    in->next_symbol -= (int64_t)plan->fact_count * LIMIT_INFERRED_RANK;
    for (bool again = true; again && f.sweep < LIMIT_LOOP_ROUNDS;) {
        f.sweep = f.sweep && !is_shown && in->steps > in->most_steps ? LIMIT_LOOP_ROUNDS : f.sweep + 1;
        in->steps += is_shown ? 0 : plan->cost;
        again = f.sweep == 1;
        for (size_t turn = 0; turn < body->node_count; turn++) {
            const struct node *const n = plan->order[turn];
            if (is_stale(&f, n) && visit(&f, n)) {
                f.changed_in[n - body->nodes] = f.sweep;
                again = true;
            }
        }
        again = again && f.has_loop;
    }
    return f;
}

static void frame_free(struct frame *f)
{
    free(f->facts);
    free(f->inferred);
    free(f->changed_in);
    VEC_FREE(&f->inputs);
    VEC_FREE(&f->outputs);
}

const struct body *inference_function(const struct step *s, const char *key, size_t index)
{
    const union attr_item *const item = key ? node_item(s->node, key, ATTR_FUNCTION, index) : NULL;
    const struct name *const name = !key ? s->node->op : item ? item->function : NULL;
    return s->inference && name ? map_get(&s->inference->graph->bodies_by_name, map_key(name)) : NULL;
}

bool inference_call(const struct step *s, const struct body *function, const struct fact *arguments,
                    size_t argument_count, struct fact *results, size_t result_count)
{
    struct inference *const in = s->inference;
    memset(results, 0, result_count * sizeof *results);
    if (!function || function->def->signature.input_count != argument_count ||
        function->def->signature.output_count != result_count || in->depth >= LIMIT_CALL_DEPTH ||
        in->steps > in->most_steps)
        return false;
    const bool was_noting = in->is_noting;
    in->is_noting = false;
    in->depth++;
    struct frame f = frame_run(in, function, arguments, false);
    in->depth--;
    in->is_noting = was_noting;
    for (size_t i = 0; i < result_count; i++)
        results[i] = fact_of(&f, function->results[i].tensor);
    frame_free(&f);
    return true;
}

bool inference_is_noting(const struct step *s)
{
    return s->inference && s->inference->is_noting;
}

static void enqueue(struct inference *in, size_t body)
{
    if (!in->plans[body].is_queued)
        VEC_PUSH(&in->queue, &in->graph->bodies[body]);
    in->plans[body].is_queued = true;
}

void inference_note_call(const struct step *s, const struct body *function, const struct fact *arguments, size_t count)
{
    struct inference *const in = s->inference;
    if (!function || !in->is_noting || function->def->signature.input_count != count || !has_room(in))
        return;
    struct body_plan *const plan = &in->plans[function - in->graph->bodies];
    if (!plan->passed)
        plan->passed = ARENA_NEW(&in->arena, struct fact, count);
    for (size_t i = 0; i < count; i++)
        plan->passed[i] = plan->calls_noted ? fact_either(&plan->passed[i], &arguments[i], &in->arena) : arguments[i];
    if (++plan->calls_noted == function->callers.len)
        enqueue(in, (size_t)(function - in->graph->bodies));
}

static struct shape keep_shown(struct inference *in, struct dims d)
{
    if (!shape_equal(in->last_shown, dims_view(&d)))
        in->last_shown = dims_keep(d, &in->graph->def.arena);
    return in->last_shown;
}

static void show(struct inference *in, struct output *tensor, struct shape inferred)
{

    const struct dims ours = dims_without_symbols(dims_of(inferred));
    const struct dims stated = dims_of(tensor->shape);
    const struct dims both = dims_both(stated, ours);
    if (!ours.has_rank || shape_equal(dims_view(&both), tensor->shape))
        return;
    struct shape *const other = tensor->shape.has_rank ? ARENA_NEW(&in->graph->def.arena, struct shape, 1) : NULL;
    tensor->other_shape = other;
    if (other && (!stated.has_rank || !dims_are_valid(both))) {
        tensor->shape_source = SHAPE_IN_CONFLICT;
        *other = keep_shown(in, ours);
        return;
    }
    if (other)
        *other = tensor->shape;
    tensor->shape_source = SHAPE_INFERRED;
    tensor->shape = keep_shown(in, both);
}

static bool rule_enters_functions(const struct rule *rule)
{
    return rule && rule->enters_functions;
}

/* Returns the shapes instead of storing them, so that those inferred for one call are not treated as stated in
 * another. */
static struct shape *infer_shown(struct inference *in, const struct body *body)
{
    const struct body_plan *const plan = &in->plans[body - in->graph->bodies];
    struct frame f = frame_run(in, body, plan->calls_noted == body->callers.len ? plan->passed : NULL, true);
    in->is_noting = true;
    for (const struct node *n = body->nodes; n < body->nodes + body->node_count; n++) {
        if (rule_enters_functions(plan_of(&f, n)->rule)) {
            const struct step s = prepare(&f, n);
            s.rule->apply(&s);
        }
    }
    in->is_noting = false;
    struct shape *const inferred = f.inferred;
    f.inferred = NULL;
    frame_free(&f);
    return inferred;
}

static bool has_unseen_calls(const struct inference *in, const struct body *body)
{
    VEC_EACH (i, &body->callers) {
        const struct node *const n = body->callers.at[i];
        if (!rule_enters_functions(in->plans[n->body - in->graph->bodies].nodes[n - n->body->nodes].rule))
            return true;
    }
    return !body->callers.len;
}

static void show_all(struct inference *in, struct shape **inferred)
{
    struct graph *const g = in->graph;
    for (size_t i = 0; i < g->body_count; i++) {
        for (struct node *n = g->bodies[i].nodes; n < g->bodies[i].nodes + g->bodies[i].node_count; n++)
            for (size_t j = 0; j < n->output_count; j++)
                show(in, &n->outputs[j], inferred[i][in->plans[i].nodes[n - g->bodies[i].nodes].first_fact + j]);
        free(inferred[i]);
    }
    VEC_EACH (i, &g->ports) {
        struct port *const port = &g->ports.at[i];
        if (port->item.tensor && !dims_conflict(dims_of(port->def.shape), dims_of(port->item.tensor->shape)))
            port->def.shape = shape_better(port->def.shape, port->item.tensor->shape);
    }
}

void shapes_infer(struct graph *g)
{
    struct inference in = {
        .graph = g, .plans = xcalloc(g->body_count, sizeof *in.plans), .next_symbol = SIZE_UNKNOWN - 1};
    struct shape **const inferred = xcalloc(g->body_count, sizeof(struct shape *));
    for (size_t i = 0; i < g->body_count; i++)
        plan_body(&in, &g->bodies[i]);
    for (size_t i = 0; i < g->body_count; i++)
        if (has_unseen_calls(&in, &g->bodies[i]))
            enqueue(&in, i);
    for (size_t done = 0, next = 0; done < g->body_count; done++) {
        while (done == in.queue.len) /* mutually recursive functions would never be queued */
            enqueue(&in, next++);
        const struct body *const body = in.queue.at[done];
        inferred[body - g->bodies] = infer_shown(&in, body);
    }
    show_all(&in, inferred);
    free(inferred);
    VEC_FREE(&in.queue);
    free(in.plans);
    arena_free(&in.arena);
}
