/* Kernels that make a tensor from attributes, shapes or a few numbers. */
#include "graph/compute/kernel.h"

static bool constant(const struct job *job)
{
    const struct tensor *const t = node_constant(job->step->node);
    return t && array_read(job->out, t);
}

static bool put_size(const struct job *job, size_t index, int64_t size)
{
    struct array *const out = job->out;
    if (index >= out->count || size == SIZE_INVALID || (out->dtype != DTYPE_INT32 && out->dtype != DTYPE_INT64))
        return false;
    if (size >= 0)
        return (out->dtype == DTYPE_INT64 || size <= INT32_MAX) && array_store(out, index, number_i64(size));
    if (!out->unknown)
        out->unknown = ARENA_NEW(job->step->arena, int64_t, out->count);
    out->unknown[index] = size;
    return true;
}

static bool put_dims(const struct job *job, struct dims d)
{
    bool ok = d.has_rank && (size_t)d.rank == job->out->count;
    for (int i = 0; ok && i < d.rank; i++)
        ok = put_size(job, (size_t)i, d.at[i]);
    return ok;
}

static bool shape(const struct job *job)
{
    return put_dims(job, in_dims(job->step, job->index));
}

static bool variable_shape(const struct job *job)
{
    return put_dims(job, contents_dims(in_fact(job->step, 0)->contents));
}

static bool rank(const struct job *job)
{
    return in_dims(job->step, 0).has_rank && put_size(job, 0, in_dims(job->step, 0).rank);
}

static bool size(const struct job *job)
{
    return put_size(job, 0, dims_product(in_dims(job->step, 0)));
}

static bool list_length(const struct job *job)
{
    /* A TensorArray's last input is its flow, which knows what has been written. */
    const struct contents *const list = in_fact(job->step, job->step->input_count - 1)->contents;
    return list && put_size(job, 0, list->length);
}

static bool broadcast_shapes(const struct job *job)
{
    return put_dims(job, dims_broadcast(in_sizes(job->step, 0), in_sizes(job->step, 1)));
}

static bool concat_offset(const struct job *job)
{
    int64_t axis;
    int64_t offset = 0;
    if (!in_integer(job->step, 0, &axis))
        return false;
    const int at = axis_within(axis, (int)MIN(job->out->count, LIMIT_INFERRED_RANK));
    for (size_t i = 0; i < job->index; i++)
        offset = size_add(offset, dims_size(in_sizes(job->step, i + 1), axis));
    return at >= 0 && put_size(job, (size_t)at, offset);
}

static bool fill(const struct job *job)
{
    for (size_t i = 0; array_can_store(job->out->dtype) && i < job->out->count; i++)
        array_store(job->out, i, number_f64(job->kernel->start));
    return array_can_store(job->out->dtype);
}

static bool range(const struct job *job)
{
    int64_t next;
    int64_t stride;
    if (!in_integer(job->step, 0, &next) || !in_integer(job->step, 2, &stride) || !array_can_store(job->out->dtype))
        return false;
    for (size_t i = 0; i < job->out->count; i++)
        array_store(job->out, i, number_u64((uint64_t)next + i * (uint64_t)stride));
    return true;
}

static bool invert_permutation(const struct job *job)
{
    bool ok = true;
    for (size_t i = 0; ok && i < job->out->count; i++)
        ok = put_size(job, (size_t)array_size(job->operands[0], i), (int64_t)i);
    return ok;
}

/* The rule has found these already, since it could not otherwise count them. */
static bool put_integers(const struct job *job, struct integers list)
{
    bool ok = integers_known(&list) && (size_t)list.count == job->out->count && array_can_store(job->out->dtype);
    for (int i = 0; ok && i < list.count; i++)
        ok = array_store(job->out, (size_t)i, number_i64(list.at[i]));
    return ok;
}

static bool broadcast_axes(const struct job *job)
{
    return put_integers(job, axes_broadcast(in_sizes(job->step, job->index), in_sizes(job->step, !job->index)));
}

static bool list_difference(const struct job *job)
{
    const struct integers list = in_integers(job->step, 0);
    const struct integers removed = in_integers(job->step, 1);
    return !job->index && put_integers(job, integers_without(&list, &removed));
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
