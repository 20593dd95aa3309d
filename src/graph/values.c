#include "graph/values.h"

#include "base/limits.h"

enum { MOST_STEPS_BACK = 16, MOST_TAGS_OF_AN_OP = 1024, NAMED_AFTER_OP = -1 };

/* What a summary op logs, and which of its inputs are the tag and the value. */
struct summary_op {
    int tag_slot;
    uint32_t value_slot;
    enum series_kind kind;
};

/* False if the node is not a summary op. */
static bool summary_op_of(const struct node *n, struct summary_op *out)
{
    static const struct {
        enum op_trait trait;
        enum series_kind kind;
    } kinds[] = {{OP_LOGS_SCALAR, KIND_SCALAR},
                 {OP_LOGS_HISTOGRAM, KIND_HISTOGRAM},
                 {OP_LOGS_IMAGE, KIND_IMAGE},
                 {OP_LOGS_AUDIO, KIND_AUDIO},
                 {OP_LOGS_TENSOR, KIND_OTHER}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const enum series_kind kind = kinds[i].kind;
        if (!node_has(n, kinds[i].trait))
            continue;
        if (node_has(n, OP_TAKES_WRITER))
            *out = kind == KIND_OTHER ? (struct summary_op){3, 2, kind} : (struct summary_op){2, 3, kind};
        else if (node_has(n, OP_TAG_IS_NAME))
            *out = (struct summary_op){NAMED_AFTER_OP, 0, kind};
        else
            *out = (struct summary_op){0, 1, kind};
        return true;
    }
    return false;
}

/* TensorFlow 2 writes a summary in a branch of an If, whose first input is its condition. */
static const struct output *passed_to_branch(const struct node *argument)
{
    const struct node *const caller = argument->body->callers.len == 1 ? argument->body->callers.at[0] : NULL;
    const bool branches = caller && node_has(caller, OP_BRANCHES);
    return branches ? node_input(caller, argument->argument + (size_t)1) : NULL;
}

/* The tensor that an origin only converts or passes into a branch; NULL if there is none. */
static const struct output *step_back(const struct output *origin)
{
    const struct node *const n = origin->node;
    if (!n->def)
        return passed_to_branch(n);
    const bool to_floats = origin->dtype == DTYPE_FLOAT32 || origin->dtype == DTYPE_FLOAT64;
    return node_has(n, OP_CASTS) && to_floats ? node_input(n, 0) : NULL;
}

static bool comes_from(const struct output *logged, const struct output *origin)
{
    for (int i = 0; logged && i < MOST_STEPS_BACK; i++, logged = step_back(logged)) {
        logged = tensor_origin(logged);
        if (logged == origin)
            return true;
    }
    return false;
}

/* What the author passed to tf.summary, which in TensorFlow 2 wraps it in ops of its own. */
static const struct output *as_passed(const struct node *op, const struct output *logged)
{
    const bool wraps = node_has(op, OP_TAKES_WRITER);
    for (int i = 0; wraps && i < MOST_STEPS_BACK && step_back(tensor_origin(logged)); i++)
        logged = step_back(tensor_origin(logged));
    return logged;
}

static void add_summaries(const struct node *n, const struct summary_op *op, const struct output *tensor,
                          summary_list *out, size_t *tag_bytes)
{
    const bool is_whole = op->kind == KIND_SCALAR || op->kind == KIND_OTHER;
    if (op->tag_slot == NAMED_AFTER_OP) {
        VEC_PUSH(out, (struct summary){n, tensor, n->name, op->kind, is_whole});
        return;
    }
    const struct output *const named = node_input(n, (size_t)op->tag_slot);
    const struct tensor *const tags = named ? node_constant(tensor_origin(named)->node) : NULL;
    for (size_t i = 0; tags && tags->strings && i < MIN(tags->stored, MOST_TAGS_OF_AN_OP); i++) {
        const struct bytes tag = tensor_string(tags, i);
        *tag_bytes += tag.len;
        if (*tag_bytes > LIMIT_SUMMARY_TAG_BYTES)
            return;
        VEC_PUSH(out, (struct summary){n, tensor, name_intern(tag), op->kind, is_whole && tags->count == 1});
    }
}

void graph_summaries(const struct graph *g, const struct output *tensor, summary_list *out)
{
    const struct output *const origin = tensor ? tensor_origin(tensor) : NULL;
    size_t tag_bytes = 0;
    for (const struct body *body = g->bodies; body < g->bodies + g->body_count; body++) {
        for (const struct node *n = body->nodes; n < body->nodes + body->node_count; n++) {
            struct summary_op op;
            const struct output *const logged = summary_op_of(n, &op) ? node_input(n, op.value_slot) : NULL;
            if (logged && out->len < LIMIT_GRAPH_SUMMARIES && (!origin || comes_from(logged, origin)))
                add_summaries(n, &op, as_passed(n, logged), out, &tag_bytes);
        }
    }
}

const struct output *node_logged(const struct node *n)
{
    struct summary_op op;
    const struct output *const logged = summary_op_of(n, &op) ? node_input(n, op.value_slot) : NULL;
    return logged ? as_passed(n, logged) : NULL;
}

void item_summaries(const struct graph *g, struct item item, summary_list *out)
{
    struct summary_op op;
    const struct output *const logged = node_logged(item.node);
    if (logged && summary_op_of(item.node, &op))
        add_summaries(item.node, &op, logged, out, &(size_t){0});
    else if (item_tensor(item))
        graph_summaries(g, item_tensor(item), out);
}

const struct run *graph_logging_run(const struct model *m, const graph_sources *graphs, const struct name *run)
{
    const struct run *found = model_run(m, run);
    if (found || !graphs->len || graphs->at[0].run != VEC_LAST(graphs).run)
        return found;
    VEC_EACH (i, &m->runs)
        found = !found || m->runs.at[i]->updated > found->updated ? m->runs.at[i] : found;
    return found;
}

const struct series *summary_series(const struct summary *s, const struct run *run)
{
    static const enum series_kind holding_tensors[] = {KIND_SCALAR, KIND_TEXT, KIND_OTHER};
    const struct series *found = run ? run_series(run, s->tag, s->kind) : NULL;
    for (size_t i = 0; run && !found && s->kind == KIND_OTHER && i < COUNT_OF(holding_tensors); i++)
        found = run_series(run, s->tag, holding_tensors[i]);
    return found;
}

struct walk {
    VEC(const struct node *) waiting;
    struct map seen;
};

static void reach(struct walk *w, const struct node *n)
{
    if (!n || map_get(&w->seen, map_key(n)))
        return;
    map_put_const(&w->seen, map_key(n), n);
    VEC_PUSH(&w->waiting, n);
}

static int compare_feeds(const void *a, const void *b)
{
    return name_compare((*(const struct output *const *)a)->node->name, (*(const struct output *const *)b)->node->name);
}

struct needs node_needs(const struct node *n)
{
    struct needs needs = {0};
    struct walk walk = {0};
    reach(&walk, n);
    while (walk.waiting.len) {
        n = walk.waiting.at[--walk.waiting.len];
        const struct output *const passed = n->def ? NULL : tensor_origin(n->outputs);
        if (passed && passed->node != n)
            reach(&walk, passed->node);
        else if (passed || (node_has(n, OP_MUST_BE_FED) && !n->input_count && n->output_count))
            VEC_PUSH(&needs.feeds, n->outputs);
        needs.pipeline = node_has(n, OP_READS_PIPELINE) ? n : needs.pipeline;
        for (size_t i = 0; i < n->input_count; i++)
            reach(&walk, n->inputs[i].from);
    }
    VEC_FREE(&walk.waiting);
    map_free(&walk.seen);
    VEC_SORT(&needs.feeds, compare_feeds);
    return needs;
}
