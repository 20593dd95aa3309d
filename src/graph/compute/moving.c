/* Kernels that copy elements of any type without looking at them. */
#include "graph/compute/elements.h"
#include "graph/shapes/tf_slice.h"

#include <inttypes.h>

/* How many elements there are in the axes from `axis` on. */
static size_t count_from(const struct array *a, int64_t axis)
{
    return (size_t)MAX(dims_product(dims_from(dims_of(a->shape), axis)), 0);
}

static bool copy(const struct kernel_call *call)
{
    return call->operands[0]->count == call->out->count &&
           copy_run(call->out, 0, call->operands[0], 0, call->out->count);
}

static bool broadcast(const struct kernel_call *call)
{
    struct walk w;
    return walk_broadcast(&w, call->operands[0]->shape, call->out->shape) && copy_walk(call->out, call->operands[0], w);
}

static bool copy_slice(const struct kernel_call *call, struct slice_plan plan)
{
    struct walk w = walk_over(call->operands[0]->shape);
    for (int i = 0; i < w.dims.rank; i++) {
        w.at += w.stride[i] * (size_t)plan.first[i];
        w.stride[i] *= (size_t)plan.stride[i];
        w.dims.at[i] = plan.length[i];
    }
    return plan.is_exact && copy_walk(call->out, call->operands[0], w);
}

static bool slice(const struct kernel_call *call)
{
    return copy_slice(call, plan_slice(call->step));
}

static bool strided_slice(const struct kernel_call *call)
{
    return copy_slice(call, plan_strided_slice(call->step));
}

static bool transpose(const struct kernel_call *call)
{
    const struct integers order = in_integers(call->step, 1);
    const struct walk own = walk_over(call->operands[0]->shape);
    struct walk w = {.dims = dims_of(call->out->shape)};
    for (int i = 0; i < w.dims.rank; i++) {
        const int axis = axis_within(order.at[i], own.dims.rank);
        if (axis < 0 || !integer_known(&order, i))
            return false;
        w.stride[i] = own.stride[axis];
    }
    return copy_walk(call->out, call->operands[0], w);
}

static bool reverse(const struct kernel_call *call)
{
    const struct integers axes = in_integers(call->step, 1);
    struct walk w = walk_over(call->operands[0]->shape);
    uint32_t mask;
    if (!axes_mask(&axes, w.dims.rank, &mask))
        return false;
    for (int i = 0; i < w.dims.rank; i++) {
        if (mask >> i & 1U) {
            w.at += w.stride[i] * (size_t)(w.dims.at[i] - 1);
            w.stride[i] = -w.stride[i];
        }
    }
    return copy_walk(call->out, call->operands[0], w);
}

static bool tile(const struct kernel_call *call)
{
    const struct walk own = walk_over(call->operands[0]->shape);
    struct walk w = walk_over(call->out->shape);
    for (size_t i = 0; i < call->out->count; i++, walk_next(&w)) {
        size_t at = 0;
        for (int axis = 0; axis < own.dims.rank; axis++)
            at += own.stride[axis] * (size_t)(w.index[axis] % MAX(own.dims.at[axis], 1));
        if (!copy_run(call->out, i, call->operands[0], at, 1))
            return false;
    }
    return true;
}

/* Takes a run from each operand in turn: all that it has from `axis` on. */
static bool interleave(const struct kernel_call *call, int64_t axis)
{
    const int at = axis_within(axis, (int)call->out->shape.rank);
    const size_t row = at < 0 ? 0 : count_from(call->out, at);
    size_t offset = 0;
    for (size_t i = 0; row && i < call->operand_count; i++) {
        const size_t run = count_from(call->operands[i], at);
        for (size_t r = 0; r < call->out->count / row; r++)
            if (!copy_run(call->out, r * row + offset, call->operands[i], r * run, run))
                return false;
        offset += run;
    }
    return at >= 0 && offset == row;
}

static bool pack(const struct kernel_call *call)
{
    return interleave(call, attr_integer(call->step->node, "axis", 0));
}

static bool concat(const struct kernel_call *call)
{
    int64_t axis;
    const size_t slot = call->kernel->operands == OPERANDS_BUT_FIRST ? 0 : call->step->input_count - 1;
    return in_integer(call->step, slot, &axis) && interleave(call, axis);
}

/* The reverse of interleaving, for the output that starts at `first` along the axis. */
static bool take_part(const struct kernel_call *call, int64_t axis, size_t first)
{
    const struct array *const from = call->operands[0];
    const int at = axis_within(axis, (int)from->shape.rank);
    const size_t row = at < 0 ? 0 : count_from(from, at);
    const size_t run = at < 0 ? 0 : count_from(call->out, at);
    const size_t offset = first * count_from(from, at + 1);
    for (size_t r = 0; run && r < call->out->count / run; r++)
        if (!copy_run(call->out, r * run, from, r * row + offset, run))
            return false;
    return at >= 0;
}

static bool unpack(const struct kernel_call *call)
{
    return take_part(call, attr_integer(call->step->node, "axis", 0), call->index);
}

static bool split(const struct kernel_call *call)
{
    int64_t axis;
    int64_t first = 0;
    if (!in_integer(call->step, call->kernel->operands == OPERANDS_BUT_FIRST ? 0 : 2, &axis))
        return false;
    for (size_t i = 0; i < call->index; i++)
        first = size_add(first, dims_size(dims_of(call->step->outputs[i].shape), axis));
    return first >= 0 && take_part(call, axis, (size_t)first);
}

static bool gather(const struct kernel_call *call)
{
    const struct array *const from = call->operands[0];
    const struct array *const indices = in_fact(call->step, 1)->value;
    int64_t axis = attr_integer(call->step->node, "batch_dims", 0);
    if (!indices || (call->step->input_count > 2 && !in_integer(call->step, 2, &axis)))
        return false;
    const int at = axis_within(axis, (int)from->shape.rank);
    if (at < 0 || !call->out->count)
        return at >= 0;
    const size_t run = count_from(from, at + 1);
    const size_t row = count_from(from, at);
    const size_t taken = count_from(indices, attr_integer(call->step->node, "batch_dims", 0));
    const size_t batches = taken ? indices->count / taken : 0;
    if (!run || !row || !batches)
        return false;
    const size_t rows_in_batch = MAX(from->count / row / batches, 1);
    for (size_t i = 0; i < call->out->count / run; i++) {
        const size_t r = i / taken;
        int64_t index = 0;
        if (!array_integer(indices, r / rows_in_batch * taken + i % taken, &index) || index < 0 ||
            index >= from->shape.sizes[at])
            return REFUSE(call, "the index %" PRId64 " is not in [0, %" PRId64 ")", index, from->shape.sizes[at]);
        if (!copy_run(call->out, i * run, from, r * row + (size_t)index * run, run))
            return false;
    }
    return true;
}

static bool stitch(const struct kernel_call *call)
{
    const size_t run = count_from(call->out, 1);
    size_t copied = 0;
    for (size_t i = 0; i < call->operand_count; i++) {
        const struct array *const indices = in_fact(call->step, i)->value;
        for (size_t j = 0; indices && j < indices->count; j++, copied += run) {
            int64_t index;
            if (!array_integer(indices, j, &index) ||
                !copy_run(call->out, (size_t)index * run, call->operands[i], j * run, run))
                return false;
        }
    }
    return copied >= call->out->count;
}

static bool choose(const struct kernel_call *call)
{
    const struct array *const condition = in_fact(call->step, 0)->value;
    if (!condition || call->operand_count != 2)
        return false;
    /* Select, unlike SelectV2, aligns a vector of conditions with the first axis. */
    struct dims lined_up = dims_of(condition->shape);
    while (node_is(call->step->node, "Select") && lined_up.has_rank && lined_up.rank < (int)call->out->shape.rank)
        lined_up = dims_append(lined_up, 1);
    struct walk w[3];
    for (size_t i = 0; i < COUNT_OF(w); i++)
        if (!walk_broadcast(&w[i], i < 2 ? call->operands[i]->shape : dims_view(&lined_up), call->out->shape))
            return false;
    for (size_t i = 0; i < call->out->count; i++) {
        int64_t holds;
        if (!array_integer(condition, w[2].at, &holds) ||
            !copy_run(call->out, i, call->operands[!holds], w[!holds].at, 1))
            return false;
        for (size_t j = 0; j < COUNT_OF(w); j++)
            walk_next(&w[j]);
    }
    return true;
}

const struct kernel moving_kernels[] = {
    {"Reshape ExpandDims Squeeze", copy, OPERANDS_FIRST, UNKNOWNS_MOVE},
    {"BroadcastTo", broadcast, OPERANDS_FIRST, UNKNOWNS_MOVE},
    {"Fill", broadcast, OPERANDS_BUT_FIRST, UNKNOWNS_MOVE},
    {"Slice", slice, OPERANDS_FIRST, UNKNOWNS_MOVE},
    {"StridedSlice", strided_slice, OPERANDS_FIRST, UNKNOWNS_MOVE},
    {"Transpose", transpose, OPERANDS_FIRST, UNKNOWNS_MOVE},
    {"ReverseV2", reverse, OPERANDS_FIRST, UNKNOWNS_MOVE},
    {"Tile", tile, OPERANDS_FIRST, UNKNOWNS_MOVE},
    {"Pack", pack, OPERANDS_ALL, UNKNOWNS_MOVE},
    {"ConcatV2", concat, OPERANDS_BUT_LAST, UNKNOWNS_MOVE},
    {"Concat", concat, OPERANDS_BUT_FIRST, UNKNOWNS_MOVE},
    {"Unpack", unpack, OPERANDS_FIRST, UNKNOWNS_MOVE},
    {"Split", split, OPERANDS_BUT_FIRST, UNKNOWNS_MOVE},
    {"SplitV", split, OPERANDS_FIRST, UNKNOWNS_MOVE},
    {"Gather GatherV2 ResourceGather", gather, OPERANDS_FIRST, UNKNOWNS_MOVE},
    {"DynamicStitch", stitch, OPERANDS_SECOND_HALF, UNKNOWNS_MOVE},
    {"Select SelectV2", choose, OPERANDS_BUT_FIRST, UNKNOWNS_MOVE},
    {0},
};
