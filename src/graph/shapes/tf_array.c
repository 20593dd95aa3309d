/* Rules for the ops of TensorFlow that make, measure and rearrange tensors. */
#include "graph/shapes/tf_slice.h"

static void pass_each(const struct step *s)
{
    for (size_t i = 0; i < s->node->output_count; i++)
        s->outputs[i] = *in_fact(s, i);
}

static void ensure_shape(const struct step *s)
{
    const union attr_item *const shape = node_item(s->node, "shape", ATTR_SHAPE, 0);
    by_passing_on(s);
    if (shape && s->node->output_count)
        fact_add_stated(s->outputs, shape->shape, s->arena);
}

static void constant(const struct step *s)
{
    const struct tensor *const t = node_constant(s->node);
    if (t)
        give(s, 0, dims_of(t->shape));
}

/* Applied to a list, it makes a list of zeros. */
static void zeros_like(const struct step *s)
{
    by_passing_on(s);
    if (s->node->output_count)
        s->outputs->value = NULL;
}

static void measure(const struct step *s)
{
    for (size_t i = 0; i < s->node->output_count; i++)
        give(s, i, DIMS(in_dims(s, i).has_rank ? in_dims(s, i).rank : SIZE_UNKNOWN));
}

static void reshape(const struct step *s)
{

    give(s, 0, dims_reshape(in_dims(s, 0), in_sizes(s, 1)));
    give_rest(s, 1, SCALAR_DIMS);
}

static struct dims with_rank_changed(struct dims d, int change)
{
    return d.has_rank ? dims_unknown(d.rank + change) : d;
}

static void expand(const struct step *s)
{
    int64_t axis;
    give(s, 0, in_integer(s, 1, &axis) ? dims_insert(in_dims(s, 0), axis, 1) : with_rank_changed(in_dims(s, 0), 1));
}

static void squeeze(const struct step *s)
{
    const struct integers axes = attr_integers(s->node, "squeeze_dims");
    give(s, 0, dims_squeeze(in_dims(s, 0), &axes));
}

static void transpose(const struct step *s)
{
    const struct integers order = in_integers(s, 1);
    give(s, 0, dims_transpose(in_dims(s, 0), &order));
}

static void pack(const struct step *s)
{
    struct dims d = NO_DIMS;
    for (size_t i = 0; i < s->input_count; i++)
        d = dims_both(d, in_dims(s, i));
    give(s, 0, dims_insert(d, attr_integer(s->node, "axis", 0), (int64_t)s->input_count));
}

static void unpack(const struct step *s)
{
    give_rest(s, 0, dims_remove(in_dims(s, 0), attr_integer(s->node, "axis", 0)));
}

/* The axis is the last input, or with `number` set the first. */
static void concat(const struct step *s)
{
    const size_t first = (size_t)s->rule->number;
    int64_t axis;
    const bool has_axis = in_integer(s, first ? 0 : s->input_count - 1, &axis);
    struct dims d = in_dims(s, first);
    for (size_t i = first + 1; i + 1 < first + s->input_count; i++)
        d = has_axis ? dims_concat(d, in_dims(s, i), axis) : d.has_rank ? d : in_dims(s, i);
    give(s, 0, has_axis ? d : with_rank_changed(d, 0));
}

static void split(const struct step *s)
{
    const struct dims d = in_dims(s, 1);
    int64_t axis;
    give_rest(s, 0,
              in_integer(s, 0, &axis) ? dims_set(d, axis, size_divide(dims_size(d, axis), s->node->output_count))
                                      : with_rank_changed(d, 0));
}

static void split_unevenly(const struct step *s)
{
    const struct dims d = in_dims(s, 0);
    const struct array *const sizes = in_fact(s, 1)->value;
    int64_t axis;
    if (!in_integer(s, 2, &axis)) {
        give_rest(s, 0, with_rank_changed(d, 0));
        return;
    }
    /* One size may be -1, for what the others leave. */
    int64_t left = dims_size(d, axis);
    size_t open = 0;
    for (size_t i = 0; i < s->node->output_count; i++) {
        const int64_t size = array_size(sizes, i);
        open += size < 0;
        left = size < 0 ? left : size_offset(left, -size);
    }
    for (size_t i = 0; i < s->node->output_count; i++)
        give(s, i, dims_set(d, axis, array_size(sizes, i) < 0 && open == 1 ? left : array_size(sizes, i)));
}

static void slice(const struct step *s)
{
    give(s, 0, plan_slice(s).result);
}

static void strided_slice(const struct step *s)
{
    give(s, 0, plan_strided_slice(s).result);
}

/* What input 0 is, or with `number` set the variable behind it. */
static struct dims source_dims(const struct step *s)
{
    return s->rule->number ? contents_dims(in_fact(s, 0)->contents) : in_dims(s, 0);
}

static void gather(const struct step *s)
{
    const struct dims from = source_dims(s);
    const struct dims indices = in_dims(s, 1);
    int64_t batch_axes = attr_integer(s->node, "batch_dims", 0);
    batch_axes += batch_axes < 0 ? indices.rank : 0;
    int64_t axis = batch_axes;
    if (s->input_count < 3 || in_integer(s, 2, &axis))
        give(s, 0, dims_gather(from, indices, axis, batch_axes));
    else if (from.has_rank)
        give(s, 0, with_rank_changed(dims_from(indices, batch_axes), from.rank - 1));
}

static void gather_nd(const struct step *s)
{
    give(s, 0, dims_gather_nd(source_dims(s), in_dims(s, 1)));
}

static void pad(const struct step *s)
{
    const struct integers amounts = in_integers(s, 1);
    give(s, 0, dims_pad(in_dims(s, 0), &amounts));
}

static void unpad(const struct step *s)
{
    struct integers amounts = in_integers(s, 1);
    for (int i = 0; i < amounts.count; i++)
        amounts.at[i] = -MAX(amounts.at[i], 0);
    give(s, 0, dims_pad(in_dims(s, 0), &amounts));
}

static void tile(const struct step *s)
{
    give(s, 0, dims_tile(in_dims(s, 0), in_sizes(s, 1)));
}

static void broadcast_to(const struct step *s)
{
    const struct dims from = in_dims(s, 0);
    struct dims d = in_sizes(s, 1);
    for (int i = 1; i <= MIN(d.rank, from.rank); i++)
        if (from.at[from.rank - i] > 1)
            d.at[d.rank - i] = size_both(d.at[d.rank - i], from.at[from.rank - i]);
    give(s, 0, d);
}

static void broadcast_shapes(const struct step *s)
{
    const struct dims a = in_sizes(s, 0);
    const struct dims b = in_sizes(s, 1);
    give(s, 0, DIMS(a.has_rank && b.has_rank ? MAX(a.rank, b.rank) : SIZE_UNKNOWN));
}

static struct dims as_long_as(struct integers list)
{
    return DIMS(list.has_count ? list.count : SIZE_UNKNOWN);
}

static void broadcast_axes(const struct step *s)
{
    for (size_t i = 0; i < 2; i++)
        give(s, i, as_long_as(axes_broadcast(in_sizes(s, i), in_sizes(s, !i))));
}

static void list_difference(const struct step *s)
{
    const struct integers list = in_integers(s, 0);
    const struct integers removed = in_integers(s, 1);
    give_rest(s, 0, as_long_as(integers_without(&list, &removed)));
}

static void one_hot(const struct step *s)
{
    give(s, 0, dims_insert(in_dims(s, 0), attr_integer(s->node, "axis", -1), in_size(s, 1)));
}

static void where(const struct step *s)
{
    const struct array *const value = in_fact(s, 0)->value;
    int64_t count = value && !value->unknown && dtype_is_real(value->dtype) ? 0 : SIZE_UNKNOWN;
    for (size_t i = 0; count >= 0 && i < value->count; i++)
        count += number_real(array_number(value, i)) != 0;
    give(s, 0, DIMS(count, in_dims(s, 0).has_rank ? in_dims(s, 0).rank : SIZE_UNKNOWN));
}

/* A wider type takes up the last axis, and a narrower one adds one. */
static void bitcast(const struct step *s)
{
    const union attr_item *const from = node_item(s->node, "T", ATTR_TYPE, 0);
    const int old_size = from ? dtype_info(from->type)->size : 0;
    const int new_size = s->node->output_count ? dtype_info(s->node->outputs->dtype)->size : 0;
    const struct dims d = in_dims(s, 0);
    if (old_size && new_size)
        give(s, 0,
             old_size == new_size  ? d
             : old_size < new_size ? dims_before(d, -1)
                                   : dims_append(d, old_size / new_size));
}

/* The sizes of `data` after the leading axes that it shares with `indices`. */
static struct dims past_indices(struct dims data, struct dims indices)
{
    return indices.has_rank ? dims_from(data, indices.rank) : NO_DIMS;
}

static void partition(const struct step *s)
{
    give_rest(s, 0, dims_insert(past_indices(in_dims(s, 0), in_dims(s, 1)), 0, SIZE_UNKNOWN));
}

static void stitch(const struct step *s)
{
    const size_t parts = s->input_count / 2;
    struct dims element = NO_DIMS;
    int64_t length = 0;
    for (size_t i = 0; i < parts; i++) {
        const struct array *const indices = in_fact(s, i)->value;
        element = dims_both(element, past_indices(in_dims(s, parts + i), in_dims(s, i)));
        length = indices ? length : SIZE_UNKNOWN;
        for (size_t j = 0; length >= 0 && j < indices->count; j++) {
            const int64_t needed = size_offset(array_size(indices, j), 1);
            length = needed < 0 ? SIZE_UNKNOWN : MAX(length, needed);
        }
    }
    give(s, 0, dims_insert(element, 0, length));
}

/* The one diagonal that input 1 asks for, counted up from the main one. False if it is not known, or is a band. */
static bool diagonal_offset(const struct step *s, int64_t *offset)
{
    *offset = 0;
    return (s->input_count < 2 || in_integer(s, 1, offset)) && *offset > INT64_MIN;
}

static void diagonal_of(const struct step *s)
{
    const struct dims d = in_dims(s, 0);
    int64_t offset;
    if (!diagonal_offset(s, &offset))
        return;
    const int64_t rows = size_offset(dims_size(d, -2), MIN(offset, 0));
    const int64_t columns = size_offset(dims_size(d, -1), -MAX(offset, 0));
    give(s, 0, dims_append(dims_before(d, -2), rows < 0 || columns < 0 ? SIZE_UNKNOWN : MIN(rows, columns)));
}

/* Inputs 2 and 3 are the rows and columns, or -1 for the fewest that will do; if both are, the matrix is square. */
static void diagonal_matrix(const struct step *s)
{
    const struct dims d = in_dims(s, 0);
    int64_t offset;
    int64_t rows;
    int64_t columns;
    if (!diagonal_offset(s, &offset))
        return;
    const int64_t side = size_offset(dims_size(d, -1), MAX(offset, -offset));
    const bool is_square = in_integer(s, 2, &rows) && in_integer(s, 3, &columns) && rows < 0 && columns < 0;
    give(s, 0, dims_chain(dims_before(d, -1), is_square ? DIMS(side, side) : DIMS(in_size(s, 2), in_size(s, 3))));
}

static void half_the_axes(const struct step *s)
{
    give(s, 0, dims_before(in_dims(s, 0), in_dims(s, 0).rank / 2));
}

const struct rule tf_array_rules[] = {
    {"Const HostConst", constant},
    {"Identity RefIdentity StopGradient PreventGradient Snapshot DeepCopy GuaranteeConst Print DebugIdentity "
     "DebugIdentityV2 DebugGradientIdentity CopyHost Copy",
     by_passing_on},
    {"IdentityN", pass_each},
    {"EnsureShape", ensure_shape},
    {"Shape ShapeN", measure},
    {"Rank Size", by_pattern, ">"},
    {"Fill Empty StridedSliceGrad", by_pattern, "=*>*"},
    {"ZerosLike", zeros_like},
    {"OnesLike Reverse ReverseV2 ReverseSequence Roll InplaceAdd InplaceSub InplaceUpdate "
     "StridedSliceAssign TensorStridedSliceUpdate TensorScatterAdd TensorScatterMax TensorScatterMin TensorScatterSub "
     "TensorScatterUpdate ScatterNdNonAliasingAdd",
     by_pattern, "*>*"},
    {"Reshape QuantizedReshape", reshape},
    {"ExpandDims", expand},
    {"Squeeze", squeeze},
    {"Transpose ConjugateTranspose", transpose},
    {"InvertPermutation", by_pattern, "n>n"},
    {"Pack", pack},
    {"Unpack", unpack},
    {"ConcatV2", concat},
    {"Concat", concat, .number = true},
    {"ConcatOffset", by_pattern, "_,n,n>n"},
    {"Split", split},
    {"SplitV", split_unevenly},
    {"Slice", slice},
    {"StridedSlice", strided_slice},
    {"Gather GatherV2", gather},
    {"ResourceGather", gather, .number = true},
    {"GatherNd", gather_nd},
    {"ResourceGatherNd", gather_nd, .number = true},
    {"ScatterNd", by_pattern, "_,_,=*>*"},
    {"Pad PadV2 MirrorPad", pad},
    {"MirrorPadGrad", unpad},
    {"Tile", tile},
    {"BroadcastTo", broadcast_to},
    {"BroadcastArgs", broadcast_shapes},
    {"BroadcastGradientArgs", broadcast_axes},
    {"ListDiff", list_difference},
    {"OneHot", one_hot},
    {"Where", where},
    {"Unique UniqueWithCounts", by_pattern, "n>.,n,."},
    {"Bitcast", bitcast},
    {"DynamicPartition", partition},
    {"DynamicStitch ParallelDynamicStitch", stitch},
    {"Diag", by_pattern, "*>**"},
    {"DiagPart", half_the_axes},
    {"MatrixDiag", by_pattern, "*n>*nn"},
    {"MatrixDiagV2 MatrixDiagV3", diagonal_matrix},
    {"MatrixDiagPart MatrixDiagPartV2 MatrixDiagPartV3", diagonal_of},
    {0},
};
