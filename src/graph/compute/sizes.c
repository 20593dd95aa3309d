/* Kernels that make a tensor from attributes, shapes or a few numbers. */
#include "graph/compute/kernel.h"

static bool constant(const struct kernel_call *call)
{
    const struct tensor *const t = node_constant(call->step->node);
    return t && array_read(call->out, t);
}

static bool put_size(const struct kernel_call *call, size_t index, int64_t size)
{
    struct array *const out = call->out;
    if (index >= out->count || size == SIZE_INVALID || (out->dtype != DTYPE_INT32 && out->dtype != DTYPE_INT64))
        return false;
    if (size >= 0)
        return (out->dtype == DTYPE_INT64 || size <= INT32_MAX) && array_store(out, index, number_i64(size));
    if (!out->unknown)
        out->unknown = ARENA_NEW(call->step->arena, int64_t, out->count);
    out->unknown[index] = size;
    return true;
}

static bool put_dims(const struct kernel_call *call, struct dims d)
{
    bool ok = d.has_rank && (size_t)d.rank == call->out->count;
    for (int i = 0; ok && i < d.rank; i++)
        ok = put_size(call, (size_t)i, d.at[i]);
    return ok;
}

static bool shape(const struct kernel_call *call)
{
    return put_dims(call, in_dims(call->step, call->index));
}

static bool variable_shape(const struct kernel_call *call)
{
    return put_dims(call, contents_dims(in_fact(call->step, 0)->contents));
}

static bool rank(const struct kernel_call *call)
{
    return in_dims(call->step, 0).has_rank && put_size(call, 0, in_dims(call->step, 0).rank);
}

static bool size(const struct kernel_call *call)
{
    return put_size(call, 0, dims_product(in_dims(call->step, 0)));
}

static bool list_length(const struct kernel_call *call)
{
    /* A TensorArray's last input is its flow, which knows what has been written. */
    const struct contents *const list = in_fact(call->step, call->step->input_count - 1)->contents;
    return list && put_size(call, 0, list->length);
}

static bool broadcast_shapes(const struct kernel_call *call)
{
    return put_dims(call, dims_broadcast(in_sizes(call->step, 0), in_sizes(call->step, 1)));
}

static bool concat_offset(const struct kernel_call *call)
{
    int64_t axis;
    int64_t offset = 0;
    if (!in_integer(call->step, 0, &axis))
        return false;
    const int at = axis_within(axis, (int)MIN(call->out->count, LIMIT_INFERRED_RANK));
    for (size_t i = 0; i < call->index; i++)
        offset = size_add(offset, dims_size(in_sizes(call->step, i + 1), axis));
    return at >= 0 && put_size(call, (size_t)at, offset);
}

static bool fill(const struct kernel_call *call)
{
    for (size_t i = 0; array_can_store(call->out->dtype) && i < call->out->count; i++)
        array_store(call->out, i, number_f64(call->kernel->start));
    return array_can_store(call->out->dtype);
}

static bool range(const struct kernel_call *call)
{
    int64_t next;
    int64_t stride;
    if (!in_integer(call->step, 0, &next) || !in_integer(call->step, 2, &stride) || !array_can_store(call->out->dtype))
        return false;
    for (size_t i = 0; i < call->out->count; i++)
        array_store(call->out, i, number_u64((uint64_t)next + i * (uint64_t)stride));
    return true;
}

static bool invert_permutation(const struct kernel_call *call)
{
    bool ok = true;
    for (size_t i = 0; ok && i < call->out->count; i++)
        ok = put_size(call, (size_t)array_size(call->operands[0], i), (int64_t)i);
    return ok;
}

/* The shape rule has already computed these values, since it needs them to know how many there are. */
static bool put_integers(const struct kernel_call *call, struct integers list)
{
    bool ok = integers_known(&list) && (size_t)list.count == call->out->count && array_can_store(call->out->dtype);
    for (int i = 0; ok && i < list.count; i++)
        ok = array_store(call->out, (size_t)i, number_i64(list.at[i]));
    return ok;
}

static bool broadcast_axes(const struct kernel_call *call)
{
    return put_integers(call, axes_broadcast(in_sizes(call->step, call->index), in_sizes(call->step, !call->index)));
}

static bool list_difference(const struct kernel_call *call)
{
    const struct integers list = in_integers(call->step, 0);
    const struct integers removed = in_integers(call->step, 1);
    return !call->index && put_integers(call, integers_without(&list, &removed));
}

const struct kernel shape_kernels[] = {
    {"Const HostConst", constant, OPERANDS_NONE},
    {"Shape ShapeN", shape, OPERANDS_NONE},
    {"VariableShape", variable_shape, OPERANDS_NONE},
    {"Rank", rank, OPERANDS_NONE},
    {"Size", size, OPERANDS_NONE},
    {"TensorListLength TensorArraySizeV3", list_length, OPERANDS_NONE},
    {"BroadcastArgs", broadcast_shapes, OPERANDS_NONE},
    {"BroadcastGradientArgs", broadcast_axes, OPERANDS_NONE},
    {"ConcatOffset", concat_offset, OPERANDS_NONE},
    {"ListDiff", list_difference, OPERANDS_NONE},
    {"ZerosLike", fill, OPERANDS_NONE, .start = 0},
    {"OnesLike", fill, OPERANDS_NONE, .start = 1},
    {"Range", range, OPERANDS_NONE},
    {"InvertPermutation", invert_permutation, OPERANDS_FIRST},
    {0},
};
