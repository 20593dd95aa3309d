/* Kernels that pad, rearrange and pick out elements of any type. Shape inference does not use them. */
#include "graph/compute/elements.h"
#include "graph/shapes/tf_network.h"

#include <inttypes.h>

enum border { BORDER_CONSTANT, BORDER_REFLECT, BORDER_SYMMETRIC, BORDER_WRAP };

/* Which of `size` elements supplies position `index`, which may be out of range. Negative if none does. */
static int64_t source_index(int64_t index, int64_t size, enum border border)
{
    if (index >= 0 && index < size)
        return index;
    if (border == BORDER_CONSTANT || !size)
        return -1;
    if (border == BORDER_WRAP)
        return (index % size + size) % size;
    const int64_t skipped = border == BORDER_REFLECT;
    const int64_t mirrored = index < 0 ? skipped - 1 - index : size - 1 - skipped - (index - size);
    return mirrored < size ? mirrored : -1;
}

/* Moves the operand along each axis by that axis's shift, which is not negative. `filler` may be NULL for zero. */
static bool shift_axes(const struct kernel_call *call, const int64_t *shifts, enum border border,
                       const struct array *filler)
{
    const struct walk from = walk_over(call->operands[0]->shape);
    struct walk w = walk_over(call->out->shape);
    size_t run = 1;
    if (w.dims.rank != from.dims.rank)
        return false;
    for (int last = w.dims.rank - 1; last >= 0 && !shifts[last] && w.dims.at[last] == from.dims.at[last]; last--)
        run *= (size_t)w.dims.at[--w.dims.rank];
    bool ok = true;
    for (size_t i = 0; ok && i < call->out->count; i += run, walk_next(&w)) {
        size_t at = 0;
        int64_t index = 0;
        for (int axis = 0; index >= 0 && axis < w.dims.rank; axis++) {
            index = source_index(w.index[axis] - shifts[axis], from.dims.at[axis], border);
            at += from.stride[axis] * (size_t)index;
        }
        ok = index < 0 ? border == BORDER_CONSTANT : copy_run(call->out, i, call->operands[0], at, run);
        for (size_t j = 0; ok && index < 0 && filler && j < run; j++)
            ok = copy_run(call->out, i + j, filler, 0, 1);
    }
    return ok;
}

static bool pad(const struct kernel_call *call)
{
    const struct integers amounts = in_integers(call->step, 1);
    const struct bytes mode = attr_string(call->step->node, "mode");
    int64_t shifts[LIMIT_INFERRED_RANK] = {0};
    for (int i = 0; i < amounts.count; i++) {
        if (amounts.at[i] < 0 || amounts.at[i] > (int64_t)call->out->count)
            return false;
        if (i % 2 == 0)
            shifts[i / 2] = amounts.at[i];
    }
    const enum border border = !mode.len                   ? BORDER_CONSTANT
                               : bytes_is(mode, "REFLECT") ? BORDER_REFLECT
                                                           : BORDER_SYMMETRIC;
    return integers_known(&amounts) && shift_axes(call, shifts, border, in_fact(call->step, 2)->value);
}

static bool roll(const struct kernel_call *call)
{
    const struct integers amounts = in_integers(call->step, 1);
    const struct integers axes = in_integers(call->step, 2);
    const struct dims d = dims_of(call->out->shape);
    int64_t shifts[LIMIT_INFERRED_RANK] = {0};
    for (int i = 0; i < axes.count; i++) {
        const int axis = axis_within(axes.at[i], d.rank);
        if (axis < 0)
            return false;
        shifts[axis] += source_index(amounts.at[i], d.at[axis], BORDER_WRAP);
    }
    return integers_known(&amounts) && integers_known(&axes) && shift_axes(call, shifts, BORDER_WRAP, NULL);
}

/* DepthToSpace, or with `variant` set SpaceToDepth. Each is a transposition once the axes are split into their parts.
 */
static bool trade_depth(const struct kernel_call *call)
{
    /* The parts are batch, height, row in the block, width, column in the block, and channels. */
    static const char *const orders[2][2] = {{"bhwrkc", "bhrwkc"}, {"brkchw", "bchrwk"}};
    const bool channels_first = channel_axis(call->step->node) == 1;
    const char *const from = orders[channels_first][call->kernel->variant];
    const char *const to = orders[channels_first][!call->kernel->variant];
    const struct dims space = dims_of(call->kernel->variant ? call->operands[0]->shape : call->out->shape);
    const int64_t block = attr_integer(call->step->node, "block_size", 0);
    if (space.rank != 4 || block < 1)
        return false;
    const int64_t sizes['z'] = {['b'] = space.at[0],
                                ['c'] = space.at[channels_first ? 1 : 3],
                                ['h'] = space.at[1 + channels_first] / block,
                                ['w'] = space.at[2 + channels_first] / block,
                                ['r'] = block,
                                ['k'] = block};
    struct walk w = {.dims = dims_unknown((int64_t)strlen(to))};
    for (size_t i = strlen(from), stride = 1; i-- > 0; stride *= (size_t)sizes[(uint8_t)from[i]]) {
        const ptrdiff_t axis = strchr(to, from[i]) - to;
        w.dims.at[axis] = sizes[(uint8_t)from[i]];
        w.stride[axis] = stride;
    }
    return copy_walk(call->out, call->operands[0], w);
}

/* BatchToSpace, or with `variant` set SpaceToBatch. The larger batch has an entry for each position in a block. */
static bool trade_batch(const struct kernel_call *call)
{
    const bool to_batch = call->kernel->variant;
    const struct array *const batched = to_batch ? call->out : call->operands[0];
    const struct walk space = walk_over(to_batch ? call->operands[0]->shape : call->out->shape);
    const int64_t block = attr_integer(call->step->node, "block_size", 0);
    const struct dims blocks = block ? DIMS(block, block) : in_sizes(call->step, 1);
    const struct dims margins = in_sizes(call->step, block ? 1 : 2);
    struct walk w = walk_over(batched->shape);
    if (dims_product(blocks) < 1 || blocks.rank >= w.dims.rank || w.dims.rank != space.dims.rank || !batched->count ||
        margins.rank != 2 * blocks.rank || size_multiply(space.dims.at[0], dims_product(blocks)) != w.dims.at[0])
        return false;
    const size_t run = w.stride[blocks.rank];
    bool ok = true;
    w.dims.rank = blocks.rank + 1;
    for (size_t i = 0; ok && i < batched->count; i += run, walk_next(&w)) {
        int64_t place = w.index[0] / space.dims.at[0];
        size_t at = (size_t)(w.index[0] % space.dims.at[0]) * space.stride[0];
        bool is_inside = true;
        for (int64_t axis = blocks.rank; is_inside && axis > 0; place /= blocks.at[--axis]) {
            const int64_t index =
                w.index[axis] * blocks.at[axis - 1] + place % blocks.at[axis - 1] - MAX(margins.at[2 * axis - 2], 0);
            is_inside = index >= 0 && index < space.dims.at[axis];
            at += (size_t)index * space.stride[axis];
        }
        ok = !is_inside || copy_run(call->out, to_batch ? i : at, call->operands[0], to_batch ? at : i, run);
    }
    return ok;
}

static bool gather_nd(const struct kernel_call *call)
{
    const struct array *const indices = in_fact(call->step, 1)->value;
    const struct walk from = walk_over(call->operands[0]->shape);
    const int64_t depth = indices ? dims_size(dims_of(indices->shape), -1) : -1;
    const int64_t run = dims_product(dims_from(from.dims, depth));
    bool ok = depth >= 0 && depth <= from.dims.rank && run > 0;
    for (size_t i = 0; ok && i < call->out->count / (size_t)run; i++) {
        size_t at = 0;
        for (size_t axis = 0; axis < (size_t)depth; axis++) {
            int64_t index = 0;
            if (!array_integer(indices, i * (size_t)depth + axis, &index) || index < 0 || index >= from.dims.at[axis])
                return REFUSE(call, "the index %" PRId64 " is not in [0, %" PRId64 ")", index, from.dims.at[axis]);
            at += (size_t)index * from.stride[axis];
        }
        ok = copy_run(call->out, i * (size_t)run, call->operands[0], at, (size_t)run);
    }
    return ok;
}

static bool one_hot(const struct kernel_call *call)
{
    const struct array *const on = in_fact(call->step, 2)->value;
    const struct array *const off = in_fact(call->step, 3)->value;
    struct lines l;
    bool ok = on && off && lines_along(call->out, attr_integer(call->step->node, "axis", -1), &l) &&
              copy_walk(call->out, off, (struct walk){.dims = dims_of(call->out->shape)});
    for (size_t line = 0; ok && line < l.count; line++) {
        int64_t index;
        ok = array_integer(call->operands[0], line, &index) &&
             (index < 0 || (size_t)index >= l.length ||
              copy_run(call->out, line_start(l, line) + (size_t)index * l.step, on, 0, 1));
    }
    return ok;
}

/* A negative number of diagonals keeps that whole triangle. */
static bool band_part(const struct kernel_call *call)
{
    const int64_t rows = dims_size(dims_of(call->out->shape), -2);
    const int64_t columns = dims_size(dims_of(call->out->shape), -1);
    int64_t below;
    int64_t above;
    bool ok = rows > 0 && in_integer(call->step, 1, &below) && in_integer(call->step, 2, &above);
    for (int64_t start = 0; ok && start < (int64_t)call->out->count; start += columns) {
        const int64_t row = start / columns % rows;
        const int64_t first = below < 0 ? 0 : MAX(row - below, 0);
        const int64_t end = above < 0 || above >= columns ? columns : MIN(row + above + 1, columns);
        const size_t at = (size_t)(start + first);
        ok = first >= end || copy_run(call->out, at, call->operands[0], at, (size_t)(end - first));
    }
    return ok;
}

static bool reverse_sequences(const struct kernel_call *call)
{
    struct walk w = walk_over(call->out->shape);
    const int along = axis_within(attr_integer(call->step->node, "seq_dim", 0), w.dims.rank);
    const int batch = axis_within(attr_integer(call->step->node, "batch_dim", 0), w.dims.rank);
    bool ok = along >= 0 && batch >= 0;
    for (size_t i = 0; ok && i < call->out->count; i++, walk_next(&w)) {
        const int64_t length = array_size(in_fact(call->step, 1)->value, (size_t)w.index[batch]);
        const int64_t index = w.index[along];
        ok = length >= 0 && length <= w.dims.at[along] &&
             copy_run(call->out, i, call->operands[0],
                      index < length ? i + (size_t)(length - 1 - 2 * index) * w.stride[along] : i, 1);
    }
    return ok;
}

/* The indices of the elements that are not zero. */
static bool where(const struct kernel_call *call)
{
    const struct array *const from = call->operands[0];
    struct walk w = walk_over(from->shape);
    size_t written = 0;
    if (!has_numbers(from) || call->out->dtype != DTYPE_INT64)
        return false;
    for (size_t i = 0; i < from->count; i++, walk_next(&w))
        for (int axis = 0; real_at(from, i) != 0 && axis < w.dims.rank && written < call->out->count; axis++)
            array_store(call->out, written++, number_i64(w.index[axis]));
    return written == call->out->count;
}

static bool bitcast(const struct kernel_call *call)
{
    const struct array *const from = call->operands[0];
    const size_t size = call->out->count * dtype_info(call->out->dtype)->size;
    if (!size || size != from->count * dtype_info(from->dtype)->size)
        return false;
    memcpy(call->out->data, from->data, size);
    return true;
}

/* Each element is worked out in the type's own precision, as TensorFlow does. */
static bool range(const struct kernel_call *call)
{
    const struct array *const start = in_numbers(call, 0, 1);
    const struct array *const stride = in_numbers(call, 2, 1);
    if (!has_floats(call->out))
        return run_folding_kernel(call);
    for (size_t i = 0; start && stride && i < call->out->count; i++) {
        put_real(call->out, i, (double)i * real_at(stride, 0));
        put_real(call->out, i, real_at(call->out, i) + real_at(start, 0));
    }
    return start && stride;
}

const struct kernel layout_kernels[] = {
    {"Pad PadV2 MirrorPad", pad},
    {"Roll", roll},
    {"DepthToSpace", trade_depth},
    {"SpaceToDepth", trade_depth, .variant = true},
    {"BatchToSpace BatchToSpaceND", trade_batch},
    {"SpaceToBatch SpaceToBatchND", trade_batch, .variant = true},
    {"GatherNd ResourceGatherNd", gather_nd},
    {"OneHot", one_hot},
    {"MatrixBandPart", band_part},
    {"ReverseSequence", reverse_sequences},
    {"Where", where},
    {"Bitcast", bitcast},
    {"Range", range, OPERANDS_NONE},
    {0},
};
