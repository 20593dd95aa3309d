/* The ops that only decide where tensors go: copies, calls, branches and loops. */
#include "graph/evaluate/machine.h"

void operation_pass_on(const struct operation *o)
{
    operation_give_rest(o, held_share(o->inputs[0]));
}

static void give_unknown(const struct operation *o)
{
    operation_give_rest(o, held_in_state(o->machine, HELD_PRESENT));
}

static void ensure_shape(const struct operation *o)
{
    if (dims_conflict(dims_of(o->inputs[0]->array.shape), attr_dims(o->node, "shape", 0)))
        operation_refuse_inputs(o, "expects another shape than that of its input");
    else
        operation_pass_on(o);
}

/* Reads a condition or a branch index into *out. On false the outputs have been set: in a rehearsal that lacks the
 * value, to the state `unknown`. */
static bool decide(const struct operation *o, struct held *condition, enum held_state unknown, int64_t *out)
{
    if (condition->state != HELD_PRESENT)
        operation_give_rest(o, held_share(condition));
    else if (o->machine->is_rehearsal && !condition->array.data)
        operation_give_rest(o, held_in_state(o->machine, unknown));
    else if (!held_integer(condition, out))
        operation_refuse(o, "has a condition that is not one boolean or integer.");
    else
        return true;
    return false;
}

static void switch_on(const struct operation *o)
{
    int64_t taken;
    if (!decide(o, o->inputs[1], HELD_UNSURE, &taken))
        return;
    if (taken >= 0 && taken < o->node->output_count)
        o->outputs[taken] = held_share(o->inputs[0]);
    operation_give_rest(o, held_in_state(o->machine, HELD_DEAD));
}

static void merge(const struct operation *o)
{
    size_t best = 0;
    for (size_t i = 1; i < o->input_count; i++)
        best = o->inputs[i]->state < o->inputs[best]->state ? i : best;
    if (o->inputs[best]->state == HELD_UNSURE) {
        give_unknown(o);
        return;
    }
    if (o->inputs[best]->state == HELD_PRESENT && o->node->output_count == 2)
        o->outputs[1] = held_of_integer(o->machine, (int32_t)best);
    operation_give_rest(o, held_share(o->inputs[best]));
}

static void call(const struct operation *o)
{
    machine_call(o, "f", 0, o->inputs, o->input_count, o->outputs, o->node->output_count);
}

static void branch(const struct operation *o)
{
    int64_t holds;
    if (decide(o, o->inputs[0], HELD_PRESENT, &holds))
        machine_call(o, holds ? "then_branch" : "else_branch", 0, o->inputs + 1, o->input_count - 1, o->outputs,
                     o->node->output_count);
}

/* The last branch is the default. */
static void choose_case(const struct operation *o)
{
    const size_t count = attr_length(o->node, "branches");
    int64_t index;
    if (decide(o, o->inputs[0], HELD_PRESENT, &index))
        machine_call(o, "branches", (uint64_t)index < count ? (size_t)index : count - 1, o->inputs + 1,
                     o->input_count - 1, o->outputs, o->node->output_count);
}

static void release_all(struct machine *m, struct held **list, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        held_release(m, list[i]);
        list[i] = NULL;
    }
}

/* Evaluates the loop's condition. False if the loop ends, normally or not. */
static bool goes_round(const struct operation *o, struct held *const *state)
{
    struct held *condition = NULL;
    int64_t holds = 0;
    if (machine_call(o, "cond", 0, state, o->input_count, &condition, 1) && decide(o, condition, HELD_PRESENT, &holds))
        for (size_t i = 0; !holds && i < o->input_count; i++)
            o->outputs[i] = held_share(state[i]);
    held_release(o->machine, condition);
    return holds != 0;
}

static void loop(const struct operation *o)
{
    const size_t count = o->input_count;
    if (count != o->node->output_count) {
        operation_refuse(o, "does not have as many outputs as inputs.");
        return;
    }
    struct held **const state = xcalloc(2 * count, sizeof(struct held *));
    struct held **const next = state + count;
    for (size_t i = 0; i < count; i++)
        state[i] = held_share(o->inputs[i]);
    while (goes_round(o, state) && machine_call(o, "body", 0, state, count, next, count)) {
        release_all(o->machine, state, count);
        memcpy(state, next, count * sizeof(struct held *));
        memset(next, 0, count * sizeof(struct held *));
    }
    release_all(o->machine, state, 2 * count);
    free(state);
}

static void refuse_old_loop(const struct operation *o)
{
    operation_refuse(o, "is part of a TensorFlow 1 loop, which tftop does not run.");
}

static void refuse_input(const struct operation *o)
{
    operation_refuse(o, "has not been fed.");
}

const struct builtin flow_builtins[] = {
    /* CheckNumerics never fails here, since the user wants to see the values that are not finite. */
    {"Identity RefIdentity StopGradient PreventGradient Snapshot DeepCopy GuaranteeConst Print DebugIdentity "
     "DebugIdentityV2 DebugGradientIdentity CopyHost Copy CheckNumerics CheckNumericsV2 PlaceholderWithDefault "
     "ReadVariableOp",
     operation_pass_on, 1},
    {"EnsureShape", ensure_shape, 1},
    {"Switch RefSwitch", switch_on, 2},
    {"Merge RefMerge", merge, 1},
    {"PartitionedCall StatefulPartitionedCall", call},
    {"If StatelessIf", branch, 1},
    {"Case StatelessCase", choose_case, 1},
    {"While StatelessWhile", loop},
    {"Enter RefEnter", refuse_old_loop},
    {"Placeholder PlaceholderV2", refuse_input},
    {0},
};
