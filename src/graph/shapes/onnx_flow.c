/* Rules for ONNX's branches and loops. A node's last inputs are what its graphs use from around them, and they take
 * those as their last arguments. */
#include "graph/shapes/infer.h"
#include "graph/shapes/onnx_rules.h"

static size_t own_inputs(const struct step *s)
{
    return s->input_count - MIN(s->node->def->captured_count, s->input_count);
}

static void branch(const struct step *s)
{
    const size_t count = s->node->output_count;
    int64_t holds;
    const bool is_decided = in_integer(s, 0, &holds);
    struct fact *const results = xcalloc(count, sizeof *results);
    for (size_t i = 0; s->input_count && i < 2; i++) {
        const struct body *const function = inference_function(s, i ? "else_branch" : "then_branch", 0);
        if (inference_is_noting(s)) {
            inference_note_call(s, function, s->inputs + 1, s->input_count - 1);
        } else if (!is_decided || i == !holds) {
            inference_call(s, function, s->inputs + 1, s->input_count - 1, results, count);
            for (size_t j = 0; j < count; j++)
                s->outputs[j] = i && !is_decided ? fact_either(&s->outputs[j], &results[j], s->arena) : results[j];
        }
    }
    free(results);
}

/* What goes into a loop's body and comes out. Some of the results are the arguments of the next round. */
struct rounds {
    struct fact *arguments, *results;
    size_t result_count;
    size_t first_argument, first_result, carried;
};

static struct rounds rounds_start(const struct step *s, size_t result_count)
{
    struct rounds r = {xcalloc(s->input_count, sizeof *r.arguments), xcalloc(result_count, sizeof *r.results),
                       result_count};
    memcpy(r.arguments, s->inputs, s->input_count * sizeof *r.arguments);
    return r;
}

/* Iterates until the arguments' facts hold before every round, and so after the last. They become the first outputs. */
static void rounds_settle(const struct step *s, const struct rounds *r)
{
    const struct body *const body = inference_function(s, "body", 0);
    struct fact *const state = r->arguments + r->first_argument;
    bool changed = true;
    for (int round = 1; changed && round <= LIMIT_LOOP_ROUNDS; round++) {
        inference_call(s, round < LIMIT_LOOP_ROUNDS ? body : NULL, r->arguments, s->input_count, r->results,
                       r->result_count);
        changed = facts_widen(state, r->results + r->first_result, r->carried, s->arena);
    }
    memcpy(s->outputs, state, r->carried * sizeof *state);
    inference_note_call(s, body, r->arguments, s->input_count);
}

static void rounds_free(struct rounds *r)
{
    free(r->arguments);
    free(r->results);
}

/* Its inputs are the trip count, the condition and then the carried values. Its body gives the condition first. */
static void loop(const struct step *s)
{
    const size_t count = s->node->output_count;
    if (own_inputs(s) < 2 || own_inputs(s) - 2 > count || !count)
        return;
    struct rounds r = rounds_start(s, count + 1);
    r.first_argument = 2;
    r.first_result = 1;
    r.carried = own_inputs(s) - 2;
    /* Writers differ over whether the counter is a scalar or has one element, and state which. */
    r.arguments[0] = r.arguments[1] = (struct fact){0};
    rounds_settle(s, &r);
    int64_t starts = 1;
    int64_t goes_on;
    const struct array *const condition = r.results->value;
    const bool runs_out =
        (!has_input(s, 1) || in_integer(s, 1, &starts)) && starts && array_integer(condition, 0, &goes_on) && goes_on;
    for (size_t i = r.carried; i < count; i++)
        give(s, i, dims_insert(dims_of(r.results[i + 1].shape), 0, runs_out ? in_size(s, 0) : SIZE_UNKNOWN));
    rounds_free(&r);
}

static int64_t scanned_axis(const struct step *s, const char *key, size_t index)
{
    const union attr_item *const item = node_item(s->node, key, ATTR_INT, index);
    return item ? item->integer : 0;
}

/* Its inputs are the carried values and then the scanned ones. The first version also had a batch axis. */
static void scan(const struct step *s)
{
    enum { FIRST_WITHOUT_BATCH = 9 };
    const size_t count = s->node->output_count;
    const uint64_t scanned = (uint64_t)attr_integer(s->node, "num_scan_inputs", 0);
    if (s->node->def->op_version < FIRST_WITHOUT_BATCH || !scanned || scanned > own_inputs(s) ||
        own_inputs(s) - scanned > count || !count)
        return;
    struct rounds r = rounds_start(s, count);
    int64_t length = SIZE_UNKNOWN;
    r.carried = own_inputs(s) - scanned;
    for (size_t i = 0; i < scanned; i++) {
        const struct dims whole = in_dims(s, r.carried + i);
        const int64_t axis = scanned_axis(s, "scan_input_axes", i);
        length = size_both(length, dims_size(whole, axis));
        r.arguments[r.carried + i] = (struct fact){dims_keep(dims_remove(whole, axis), s->arena)};
    }
    rounds_settle(s, &r);
    for (size_t i = r.carried; i < count; i++)
        give(s, i,
             dims_insert(dims_of(r.results[i].shape), scanned_axis(s, "scan_output_axes", i - r.carried), length));
    rounds_free(&r);
}

const struct rule onnx_flow_rules[] = {
    {"If", branch, .enters_functions = true},
    {"Loop", loop, .enters_functions = true},
    {"Scan", scan, .enters_functions = true},
    {0},
};
