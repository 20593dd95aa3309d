/* Rules for the ops of ONNX that make, measure and rearrange tensors. Those that TensorFlow has no match for also work
 * out the small values that shapes are computed from. */
#include "graph/compute/walk.h"
#include "graph/shapes/onnx_rules.h"

#include <inttypes.h>

struct array *give_value(const struct step *s, size_t index)
{
    uint64_t count;
    if (index >= MIN(s->node->output_count, LIMIT_FOLDED_ELEMENTS) || !array_can_store(s->node->outputs[index].dtype) ||
        !shape_count(s->outputs[index].shape, &count) || count > LIMIT_FOLDED_ELEMENTS)
        return NULL;
    struct array *const a = array_new(s->node->outputs[index].dtype, s->outputs[index].shape, s->arena);
    a->unknown = count ? ARENA_NEW(s->arena, int64_t, count) : NULL;
    for (size_t i = 0; i < count; i++)
        a->unknown[i] = SIZE_UNKNOWN;
    s->outputs[index].value = a;
    return a;
}

void put_size(struct array *a, size_t index, int64_t size)
{
    a->unknown[index] = size == SIZE_INVALID ? SIZE_UNKNOWN : MIN(size, 0);
    if (size >= 0)
        array_store(a, index, number_i64(size));
}

/* Drops the `unknown` marks if every element is known, since kernels test them for NULL. */
static void settle(struct array *a)
{
    size_t known = 0;
    while (a && known < a->count && array_knows(a, known))
        known++;
    if (a && known == a->count)
        a->unknown = NULL;
}

static void copy_element(struct array *to, size_t index, const struct array *from, size_t at)
{
    const size_t size = array_element_size(to->dtype);
    if (!from || !to->unknown || from->dtype != to->dtype || at >= from->count || index >= to->count)
        return;
    memcpy(to->data + index * size, from->data + at * size, size);
    to->unknown[index] = from->unknown ? from->unknown[at] : 0;
}

/* Fills an output from input 0. The walk's strides and start are set; it goes over the output's shape. */
static void give_walked(const struct step *s, size_t index, struct walk w)
{
    struct array *const out = in_fact(s, 0)->value ? give_value(s, index) : NULL;
    w.dims = out ? dims_of(out->shape) : NO_DIMS;
    for (size_t i = 0; out && i < out->count; i++, walk_next(&w))
        copy_element(out, i, in_fact(s, 0)->value, w.at);
    settle(out);
}

static void shape(const struct step *s)
{
    const struct dims d = in_dims(s, 0);
    int64_t first;
    const struct index_range r = {attr_integer(s->node, "start", 0), attr_integer(s->node, "end", INT64_MAX), 1, true,
                                  true};
    const int64_t count = range_length(r, d.rank, &first);
    give(s, 0, DIMS(d.has_rank ? count : SIZE_UNKNOWN));
    struct array *const out = give_value(s, 0);
    for (size_t i = 0; out && i < out->count; i++)
        put_size(out, i, d.at[(size_t)first + i]);
    settle(out);
}

static void constant_of_shape(const struct step *s)
{
    const union attr_item *const value = node_item(s->node, "value", ATTR_TENSOR, 0);
    give(s, 0, in_sizes(s, 0));
    const bool is_at_hand =
        value && value->tensor->data && value->tensor->count == 1 && dtype_is_real(value->tensor->dtype);
    struct array *const out = is_at_hand ? give_value(s, 0) : NULL;
    for (size_t i = 0; out && i < out->count; i++)
        out->unknown[i] = array_store(out, i, tensor_number(value->tensor, 0)) ? 0 : SIZE_UNKNOWN;
    settle(out);
}

static struct dims dims_listed(const struct integers *list)
{
    struct dims d = dims_unknown(list->has_count ? list->count : -1);
    for (int i = 0; i < d.rank; i++)
        d.at[i] = size_from(list->at[i]);
    return d;
}

static void random_of_shape(const struct step *s)
{
    const struct integers sizes = attr_integers(s->node, "shape");
    give(s, 0, dims_listed(&sizes));
}

static void reshape(const struct step *s)
{
    const struct integers listed = attr_integers(s->node, "shape");
    struct dims target = has_input(s, 1) ? in_sizes(s, 1) : listed.count ? dims_listed(&listed) : NO_DIMS;
    for (int i = 0; i < target.rank && !attr_integer(s->node, "allowzero", 0); i++)
        target.at[i] = target.at[i] ? target.at[i] : dims_size(in_dims(s, 0), i);
    give(s, 0, dims_reshape(in_dims(s, 0), target));
}

static void flatten(const struct step *s)
{
    const int64_t axis = attr_integer(s->node, "axis", 1);
    give(s, 0, DIMS(dims_product(dims_before(in_dims(s, 0), axis)), dims_product(dims_from(in_dims(s, 0), axis))));
}

static void squeeze(const struct step *s)
{
    const struct integers axes = given_integers(s, 1, "axes");
    if (axes.count || !has_input(s, 1)) /* runtimes differ over an empty list */
        give(s, 0, dims_squeeze(in_dims(s, 0), &axes));
}

static void unsqueeze(const struct step *s)
{
    const struct integers axes = given_integers(s, 1, "axes");
    const struct dims from = in_dims(s, 0);
    struct dims d = from.has_rank && axes.has_count ? dims_unknown(from.rank + axes.count) : NO_DIMS;
    uint32_t mask;
    const bool is_known = axes_mask(&axes, d.rank, &mask) && __builtin_popcount(mask) == axes.count;
    for (int i = 0, next = 0; is_known && i < d.rank; i++)
        d.at[i] = mask >> i & 1U ? 1 : from.at[next++];
    give(s, 0, d);
}

static void transpose(const struct step *s)
{
    const struct dims from = in_dims(s, 0);
    struct integers order = attr_integers(s->node, "perm");
    for (int i = order.count ? 0 : from.rank; i > 0; i--)
        order.at[order.count++] = i - 1;
    if (!order.count && !from.has_rank)
        return;
    give(s, 0, dims_transpose(from, &order));
    const struct walk own = walk_over(in_fact(s, 0)->shape);
    struct walk w = {0};
    for (int i = 0; i < MIN(order.count, from.rank); i++)
        w.stride[i] = own.stride[MAX(axis_within(order.at[i], from.rank), 0)];
    give_walked(s, 0, w);
}

/* The operands start at input `number`. If that is not 0, each is followed by its scale and zero point. */
static void concat(const struct step *s)
{
    const int64_t axis = attr_integer(s->node, "axis", 1);
    const size_t first = (size_t)s->rule->number;
    const size_t stride = first ? 3 : 1;
    struct dims d = in_dims(s, first);
    for (size_t i = first + stride; i < s->input_count; i += stride)
        d = dims_concat(d, in_dims(s, i), axis);
    give(s, 0, d);
    struct array *const out = !first && dims_product(dims_before(d, axis)) == 1 ? give_value(s, 0) : NULL;
    for (size_t i = 0, at = 0; out && i < s->input_count; i++) {
        const int64_t count = dims_product(dims_set(d, axis, dims_size(in_dims(s, i), axis)));
        for (int64_t j = 0; j < count && at < out->count; j++)
            copy_element(out, at++, s->inputs[i].value, (size_t)j);
    }
    settle(out);
}

static void split(const struct step *s)
{
    const struct dims from = in_dims(s, 0);
    const int axis = axis_within(attr_integer(s->node, "axis", 0), from.rank);
    const int64_t parts = s->node->output_count;
    const struct attr *const listed = node_def_attr(s->node->def, "split");
    if (axis < 0 || !parts)
        return;
    /* Equal parts, of which the last may be smaller. */
    const int64_t whole = from.at[axis];
    const int64_t even = whole < 0 ? SIZE_UNKNOWN : steps_between(0, whole, parts);
    struct walk w = walk_over(in_fact(s, 0)->shape);
    int64_t taken = 0;
    for (size_t i = 0; i < s->node->output_count; i++) {
        const union attr_item *const item = node_item(s->node, "split", ATTR_INT, i);
        const int64_t size = has_input(s, 1) ? array_size(in_fact(s, 1)->value, i)
                             : listed        ? size_from(item ? item->integer : -1)
                             : even < 0      ? (parts == 1 ? whole : SIZE_UNKNOWN)
                                             : MIN(even, whole - taken);
        give(s, i, dims_set(from, axis, size));
        w.at = w.stride[axis] * (size_t)taken;
        if (taken >= 0)
            give_walked(s, i, w);
        taken = size_add(taken, size);
    }
}

static void gather(const struct step *s)
{
    const struct dims from = in_dims(s, 0);
    const int64_t axis = attr_integer(s->node, "axis", 0);
    const struct array *const indices = in_fact(s, 1)->value;
    give(s, 0, dims_gather(from, in_dims(s, 1), axis, 0));
    const bool folds = in_fact(s, 0)->value && indices && indices->count && dims_product(dims_before(from, axis)) == 1;
    struct array *const out = folds ? give_value(s, 0) : NULL;
    const int64_t size = dims_size(from, axis);
    for (size_t i = 0, run = out ? out->count / indices->count : 0; run && i < out->count; i++) {
        int64_t index;
        if (array_integer(indices, i / run, &index) && index >= -size && index < size)
            copy_element(out, i, in_fact(s, 0)->value, (size_t)(index < 0 ? index + size : index) * run + i % run);
    }
    settle(out);
}

static void gather_nd(const struct step *s)
{
    const int64_t batch_axes = attr_integer(s->node, "batch_dims", 0);
    if (batch_axes >= 0)
        give(s, 0, dims_gather_nd(dims_from(in_dims(s, 0), batch_axes), in_dims(s, 1)));
}

static int64_t size_capped(int64_t size, int64_t cap)
{
    const struct name *const name = size_name(size);
    char *const text = name && cap > 1 ? xformat("min(%s,%" PRId64 ")", name->text, cap) : NULL;
    const int64_t capped = text ? size_named(bytes_of(text)) : SIZE_UNKNOWN;
    free(text);
    return capped;
}

bool size_is_capped(int64_t size, int64_t uncapped)
{
    const struct name *const name = size_name(size);
    const char *const comma = name && bytes_starts(name_bytes(name), "min(") ? strrchr(name->text, ',') : NULL;
    return comma && size_capped(uncapped, strtoll(comma + 1, NULL, 10)) == size;
}

/* `end` is the end as a size, for when it is not known as a number. */
static int64_t slice_length(int64_t size, struct index_range r, int64_t end, int64_t *first)
{
    /* Exporters spell "to the end" as the largest number of some type. */
    const bool is_open = r.stride > 0 ? r.end >= INT32_MAX : r.end <= -INT32_MAX;
    *first = 0;
    if (!r.has_end)
        return r.begin || r.stride != 1 || !size_is_symbol(end) ? SIZE_UNKNOWN
               : end == size                                    ? size
                                                                : size_capped(end, size);
    r.has_end = size >= 0 || !is_open;
    /* Going backwards, a start before the first element is moved to it, where Python would take nothing. */
    r.begin = size > 0 && r.stride < 0 ? MAX(r.begin, -size) : r.begin;
    return range_length(r, size, first);
}

static void slice(const struct step *s)
{
    const struct dims from = in_dims(s, 0);
    const struct integers starts = given_integers(s, 1, "starts");
    const struct integers ends = given_integers(s, 2, "ends");
    const struct integers axes = given_axes(s, 3, starts.count);
    const struct integers steps = given_integers(s, 4, "steps");
    struct dims d = from;
    struct walk w = walk_over(in_fact(s, 0)->shape);
    uint32_t mask;
    if (!axes_mask(&axes, from.rank, &mask) || __builtin_popcount(mask) != axes.count ||
        (!axes.count && !starts.has_count)) {
        give(s, 0, from.has_rank ? dims_unknown(from.rank) : NO_DIMS);
        return;
    }
    for (int i = 0; i < axes.count; i++) {
        const int axis = axis_within(axes.at[i], from.rank);
        const struct index_range r = {starts.at[i], ends.at[i], has_input(s, 4) ? steps.at[i] : 1, true,
                                      integer_known(&ends, i)};
        int64_t first = 0;
        d.at[axis] = integer_known(&starts, i) && (!has_input(s, 4) || integer_known(&steps, i))
                         ? slice_length(from.at[axis], r, array_size(in_fact(s, 2)->value, (size_t)i), &first)
                         : SIZE_UNKNOWN;
        w.at += w.stride[axis] * (size_t)first;
        w.stride[axis] *= (size_t)r.stride;
    }
    give(s, 0, d);
    give_walked(s, 0, w);
}

/* All the amounts at the start come before those at the end. */
static void pad(const struct step *s)
{
    struct dims d = in_dims(s, 0);
    const struct integers amounts = given_integers(s, 1, "pads");
    const struct integers axes = given_axes(s, 3, d.rank);
    if (!integers_known(&axes))
        d = d.has_rank ? dims_unknown(d.rank) : d;
    for (int i = 0; integers_known(&axes) && i < axes.count; i++) {
        int64_t sum;
        const bool is_known = amounts.count == 2 * axes.count && integer_known(&amounts, i) &&
                              integer_known(&amounts, axes.count + i) &&
                              !__builtin_add_overflow(amounts.at[i], amounts.at[axes.count + i], &sum);
        d = dims_set(d, axes.at[i], is_known ? size_offset(dims_size(d, axes.at[i]), sum) : SIZE_UNKNOWN);
    }
    give(s, 0, d);
}

static void expand(const struct step *s)
{
    give(s, 0, dims_broadcast(in_dims(s, 0), in_sizes(s, 1)));
}

static void tile(const struct step *s)
{
    if (s->input_count == 2) /* the first version took an axis too */
        give(s, 0, dims_tile(in_dims(s, 0), in_sizes(s, 1)));
}

static void range(const struct step *s)
{
    give(s, 0, DIMS(in_range_length(s)));
}

static void one_hot(const struct step *s)
{
    give(s, 0, dims_insert(in_dims(s, 0), attr_integer(s->node, "axis", -1), in_size(s, 1)));
}

static void non_zero(const struct step *s)
{
    give(s, 0, DIMS(in_dims(s, 0).rank ? in_dims(s, 0).rank : SIZE_UNKNOWN, SIZE_UNKNOWN));
}

static void compress(const struct step *s)
{
    const union attr_item *const axis = node_item(s->node, "axis", ATTR_INT, 0);
    give(s, 0, axis ? dims_set(in_dims(s, 0), axis->integer, SIZE_UNKNOWN) : DIMS(SIZE_UNKNOWN));
}

/* From depth to space if `number` is set. */
static void move_blocks(const struct step *s)
{
    const int64_t block = size_from(attr_integer(s->node, "blocksize", -1));
    const struct dims d = dims_with_rank(in_dims(s, 0), 4);
    int64_t (*const depth)(int64_t, int64_t) = s->rule->number ? size_divide : size_multiply;
    int64_t (*const space)(int64_t, int64_t) = s->rule->number ? size_multiply : size_divide;
    give(s, 0,
         DIMS(d.at[0], depth(d.at[1], size_multiply(block, block)), space(d.at[2], block), space(d.at[3], block)));
}

const struct rule onnx_array_rules[] = {
    {"Identity", by_passing_on},
    {"Cast CastLike", by_pattern, "*>*", .like = "Cast"},
    {"Shape", shape},
    {"Size", by_pattern, ">", .like = "Size"},
    {"ConstantOfShape", constant_of_shape},
    {"RandomNormal RandomUniform", random_of_shape},
    {"Reshape", reshape, .like = "Reshape"},
    {"Flatten", flatten, .like = "Reshape"},
    {"Squeeze", squeeze, .like = "Reshape"},
    {"Unsqueeze", unsqueeze, .like = "Reshape"},
    {"Transpose", transpose},
    {"Concat", concat},
    {MS "QLinearConcat", concat, .number = 2},
    {"Split", split},
    {"Gather", gather},
    {"GatherND", gather_nd},
    {"GatherElements", by_pattern, "_,*>*"},
    {"Slice", slice},
    {"Pad", pad},
    {"Expand", expand, .like = "BroadcastTo"},
    {"Tile", tile, .like = "Tile"},
    {"Range", range, .like = "Range"},
    {"OneHot", one_hot},
    {"NonZero", non_zero},
    {"Compress", compress},
    {"DepthToSpace", move_blocks, .number = true},
    {"SpaceToDepth", move_blocks},
    {"Bernoulli BitCast EyeLike RandomNormalLike RandomUniformLike ReverseSequence Scatter ScatterElements ScatterND "
     "TensorScatter Trilu",
     by_pattern, "*>*"},
    {"BlackmanWindow HammingWindow HannWindow", by_pattern, "=n>n"},
    {"Multinomial", by_pattern, "b.>b{sample_size}"},
    {"OptionalHasElement SequenceLength", by_pattern, ">"},
    {0},
};
