/* Which of a graph's dead ends are likely to be its results. */
#include "base/path.h"
#include "graph/passes.h"

/* TensorFlow's loops give all their variables, and its RNNs more still, whether or not anyone wants them. */
enum result_rank { NO_RESULT, LOOP_COUNTER, LOOP_VALUE, RESULT };

enum { MOST_STACKING_STEPS = 4, MOST_STACKING_INPUTS = 3 };

/* Whether only plumbing uses the node. False if only training or assertions use it, unless it is named as a loss. */
static bool is_last_in_model(const struct node *n)
{
    bool only_serves = n->consumer_count > 0;
    for (size_t i = 0; i < n->consumer_count; i++) {
        const struct edge *const e = n->consumers[i];
        if (!e->to->plumbing && !(e->is_control && node_has(e->to, OP_DOES_NOTHING)))
            return false;
        only_serves =
            only_serves && (e->to->plumbing == PLUMBING_TRAINING || e->is_control || node_has(e->to, OP_ASSERTS));
    }
    return !only_serves || strcasestr(n->name->text, "loss") || strcasestr(n->name->text, "cost");
}

static bool gives_int32(const struct node *n)
{
    return n->output_count && n->outputs[0].dtype == DTYPE_INT32;
}

/* An Exit or, in TensorFlow 2, a copy that the loop makes in its own scope. */
static bool leaves_loop(const struct node *n)
{
    const struct node *const from = node_has(n, OP_PASSES_ON) && n->input_count ? n->inputs[0].from : NULL;
    if (from && node_has(from, OP_LOOPS))
        return bytes_starts(name_bytes(n->name), from->name->text) && n->name->text[strlen(from->name->text)] == '/';
    return node_has(n, OP_LEAVES_LOOP);
}

static bool is_stacked_from_loop(const struct node *n, int steps)
{
    for (size_t i = 0; steps && node_has(n, OP_STACKS) && i < MIN(n->input_count, MOST_STACKING_INPUTS); i++)
        if (n->inputs[i].from && is_stacked_from_loop(n->inputs[i].from, steps - 1))
            return true;
    return leaves_loop(n);
}

static bool is_beside_loop(const struct node *n)
{
    const struct bytes scope = path_folder(bytes_of(n->name->text));
    char *const loop = xformat("%.*swhile", (int)scope.len, scope.data);
    char *const condition = xformat("%s/LoopCond", loop);
    const bool found = body_find(n->body, bytes_of(loop)).node || body_find(n->body, bytes_of(condition)).node;
    free(condition);
    free(loop);
    return found;
}

static enum result_rank result_rank_of(const struct node *n, enum reach reach)
{
    /* An unknown op, such as a detector's last, is assumed to have an output. */
    const bool has_output = n->output_count || (!n->signature && node_input(n, 0));
    const struct node *const copied = node_has(n, OP_PASSES_ON) && n->input_count ? n->inputs[0].from : NULL;
    if (!reach || !has_output || n->plumbing || node_has(n, OP_NEVER_RESULT) ||
        (copied && node_has(copied, OP_SWITCHES)) || !is_last_in_model(n))
        return NO_RESULT;
    if (gives_int32(n) && (leaves_loop(n) || (node_has(n, OP_BOUNDS) && is_beside_loop(n))))
        return LOOP_COUNTER;
    if (gives_int32(n) && reach == REACH_SHAPE)
        return NO_RESULT;
    return is_stacked_from_loop(n, MOST_STACKING_STEPS) ? LOOP_VALUE : RESULT;
}

bool *results_judge(const struct body *top, const enum reach *reach)
{
    enum result_rank *const ranks = xcalloc(top->node_count, sizeof *ranks);
    enum result_rank best = LOOP_COUNTER;
    bool is_pruned = true; /* as by freezing, which leaves only what was asked for */
    for (size_t i = 0; i < top->node_count; i++) {
        const struct node *const n = &top->nodes[i];
        ranks[i] = result_rank_of(n, reach ? reach[i] : REACH_DATA);
        best = MAX(best, ranks[i]);
        is_pruned = is_pruned && !(leaves_loop(n) && gives_int32(n) && !n->consumer_count);
    }
    const enum result_rank least = is_pruned ? MIN(best, LOOP_VALUE) : best;
    bool *const is_result = xcalloc(top->node_count, sizeof *is_result);
    for (size_t i = 0; i < top->node_count; i++)
        is_result[i] = ranks[i] >= least;
    free(ranks);
    return is_result;
}
