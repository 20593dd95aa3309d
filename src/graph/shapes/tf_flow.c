/* Rules for TensorFlow's calls, branches and loops. */
#include "graph/shapes/infer.h"

static void merge(const struct step *s)
{
    if (!s->node->output_count)
        return;
    s->outputs[0] = *in_fact(s, 0);
    for (size_t i = 1; i < s->input_count; i++)
        s->outputs[0] = fact_either(s->outputs, &s->inputs[i], s->arena);
    give(s, 1, SCALAR_DIMS);
}

/* A function that states its arguments' shapes may be called from outside the graph with anything that fits them. */
static void note_open_call(const struct step *s, const struct body *function)
{
    struct fact *const passed = xcalloc(s->input_count, sizeof *passed);
    for (size_t i = 0; i < MIN(s->input_count, function->def->signature.input_count); i++) {
        const bool is_stated = function->arguments[i]->outputs->shape.has_rank;
        passed[i] = is_stated ? (struct fact){.contents = s->inputs[i].contents} : s->inputs[i];
    }
    inference_note_call(s, function, passed, s->input_count);
    free(passed);
}

/* `text` is the attribute that names the function, or NULL if the op does. */
static void call(const struct step *s)
{
    const struct body *const function = inference_function(s, s->rule->text, 0);
    if (function && inference_is_noting(s))
        note_open_call(s, function);
    else
        inference_call(s, function, s->inputs, s->input_count, s->outputs, s->node->output_count);
}

static void add_promised_shapes(const struct step *s, struct fact *facts)
{
    const struct attr *const shapes = node_def_attr(s->node->def, "output_shapes");
    for (size_t i = 0;
         shapes && shapes->kind == ATTR_SHAPE && shapes->count == s->node->output_count && i < shapes->count; i++)
        fact_add_stated(&facts[i], shapes->items[i].shape, s->arena);
}

/* If, or with `text` set Case, whose functions that attribute lists. */
static void branch(const struct step *s)
{
    const size_t count = s->node->output_count;
    const size_t branches = s->rule->text ? attr_length(s->node, s->rule->text) : 2;
    struct fact *const results = xcalloc(count, sizeof *results);
    for (size_t i = 0; s->input_count && i < MIN(branches, LIMIT_BRANCHES); i++) {
        const struct body *const function = s->rule->text ? inference_function(s, s->rule->text, i)
                                                          : inference_function(s, i ? "else_branch" : "then_branch", 0);
        if (inference_is_noting(s)) {
            inference_note_call(s, function, s->inputs + 1, s->input_count - 1);
            continue;
        }
        const bool is_followed = inference_call(s, branches <= LIMIT_BRANCHES ? function : NULL, s->inputs + 1,
                                                s->input_count - 1, results, count);
        for (size_t j = 0; j < count; j++)
            s->outputs[j] = i ? fact_either(&s->outputs[j], &results[j], s->arena) : results[j];
        if (!is_followed)
            break;
    }
    free(results);
    add_promised_shapes(s, s->outputs);
}

/* The outputs get the facts that hold before every round, and so after the last. */
static void loop(const struct step *s)
{
    const struct body *const body = inference_function(s, "body", 0);
    const size_t count = s->node->output_count;
    struct fact *const state = s->outputs;
    if (s->input_count != count)
        return;
    struct fact *const results = xcalloc(count, sizeof *results);
    memcpy(state, s->inputs, count * sizeof *state);
    bool changed = true;
    for (int round = 1; changed && round <= LIMIT_LOOP_ROUNDS; round++) {
        inference_call(s, round < LIMIT_LOOP_ROUNDS ? body : NULL, state, count, results, count);
        add_promised_shapes(s, results);
        changed = facts_widen(state, results, count, s->arena);
    }
    free(results);
    add_promised_shapes(s, state);
    inference_note_call(s, body, state, count);
    inference_note_call(s, inference_function(s, "cond", 0), state, count);
}

const struct rule direct_call_rule = {"", call, .enters_functions = true};

const struct rule tf_flow_rules[] = {
    {"PartitionedCall StatefulPartitionedCall", call, "f", .enters_functions = true},
    {"If StatelessIf", branch, .enters_functions = true},
    {"Case StatelessCase", branch, "branches", .enters_functions = true},
    {"While StatelessWhile", loop, .enters_functions = true},
    {"Enter RefEnter Exit RefExit NextIteration RefNextIteration", by_passing_on},
    {"Switch RefSwitch _SwitchN", by_passing_on, .number = true},
    {"Merge RefMerge", merge},
    {"LoopCond ToBool", by_pattern, ">"},
    {0},
};
