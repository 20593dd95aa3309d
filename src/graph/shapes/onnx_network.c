/* Rules for ONNX's convolutions, pools, norms and other layers. The channels come right after the batch. */
#include "graph/shapes/onnx_rules.h"

#include <math.h>

static int64_t listed(const struct step *s, const char *key, int index, int64_t otherwise)
{
    const union attr_item *const item = node_item(s->node, key, ATTR_INT, (size_t)index);
    return item ? item->integer : otherwise;
}

/* Along the spatial axis `i` of `count`. `kernel` is the shape of the weights, if there are any. */
static struct window window_of(const struct step *s, int i, int count, struct dims kernel)
{
    const struct bytes padding = attr_string(s->node, "auto_pad");
    const bool is_padded = !bytes_is(padding, "VALID");
    return (struct window){size_from(listed(s, "kernel_shape", i, dims_size(kernel, 2 + i))),
                           listed(s, "strides", i, 1),
                           listed(s, "dilations", i, 1),
                           is_padded ? listed(s, "pads", i, 0) : 0,
                           is_padded ? listed(s, "pads", count + i, 0) : 0,
                           bytes_starts(padding, "SAME")};
}

static int64_t reach_of(struct window w)
{
    return w.size < 1 || w.dilation < 1 ? SIZE_UNKNOWN : size_multiply(w.size - 1, w.dilation);
}

static int64_t positions(const struct step *s, int64_t size, struct window w)
{
    enum { FIRST_TO_DROP_WINDOW_IN_PADDING = 22 };
    if (w.before < 0 || w.after < 0 || w.stride < 1)
        return SIZE_INVALID;
    const int64_t padding = size_add(w.before, w.after);
    w.is_same = w.is_same || (w.stride == 1 && padding >= 0 && padding == reach_of(w));
    const int64_t whole = window_positions(size, w);
    if (w.is_same || !attr_integer(s->node, "ceil_mode", 0))
        return whole;
    if (whole < 1 || bytes_is(attr_string(s->node, "auto_pad"), "VALID"))
        return SIZE_UNKNOWN;
    if ((size + padding - reach_of(w) - 1) % w.stride == 0)
        return whole;
    /* One more window, which hangs over the end. Runtimes have differed over one that starts in the padding. */
    const int64_t start = size_multiply(whole, w.stride);
    return start >= 0 && start < size + w.before                         ? whole + 1
           : s->node->def->op_version >= FIRST_TO_DROP_WINDOW_IN_PADDING ? whole
                                                                         : SIZE_UNKNOWN;
}

static struct dims image_of(const struct step *s, struct dims kernel)
{
    const size_t axes = attr_length(s->node, "kernel_shape");
    const struct dims d = in_dims(s, 0);
    if (attr_integer(s->node, "channels_last", 0))
        return NO_DIMS;
    return d.has_rank        ? d
           : kernel.has_rank ? dims_unknown(kernel.rank)
           : axes            ? dims_unknown((int64_t)axes + 2)
                             : NO_DIMS;
}

static struct dims slide(const struct step *s, struct dims kernel)
{
    struct dims d = image_of(s, kernel);
    for (int i = 2; i < d.rank; i++)
        d.at[i] = positions(s, d.at[i], window_of(s, i - 2, d.rank - 2, kernel));
    return d;
}

/* `number` is the input of the weights. */
static void convolution(const struct step *s)
{
    const struct dims kernel = in_dims(s, (size_t)s->rule->number);
    give(s, 0, dims_set(slide(s, kernel), 1, dims_size(kernel, 0)));
}

static void pool(const struct step *s)
{
    give_rest(s, 0, slide(s, NO_DIMS));
}

static void global_pool(const struct step *s)
{
    struct dims d = in_dims(s, 0);
    const int first = attr_integer(s->node, "channels_last", 0) ? 1 : 2;
    for (int i = 0; i < d.rank - 2; i++)
        d.at[first + i] = 1;
    give(s, 0, d);
}

static int64_t spread(const struct step *s, int64_t size, struct window w, int axis)
{
    const int64_t extra = listed(s, "output_padding", axis, 0);
    if (w.stride < 1 || w.before < 0 || w.after < 0 || extra < 0)
        return SIZE_INVALID;
    if (w.is_same) /* runtimes differ where that would take a negative padding */
        return !extra && reach_of(w) >= w.stride - 1 ? size_multiply(size, w.stride) : SIZE_UNKNOWN;
    const int64_t span =
        size_add(size_add(size_multiply(size_offset(size, -1), w.stride), reach_of(w)), size_offset(extra, 1));
    return size_offset(size_offset(span, -w.before), -w.after);
}

static void transposed_convolution(const struct step *s)
{
    const struct dims kernel = in_dims(s, 1);
    struct dims d = image_of(s, kernel);
    const int stated = (int)MIN(attr_length(s->node, "output_shape"), LIMIT_INFERRED_RANK);
    for (int i = 2; i < d.rank; i++)
        d.at[i] = stated ? size_from(listed(s, "output_shape", stated - d.rank + i, -1))
                         : spread(s, d.at[i], window_of(s, i - 2, d.rank - 2, kernel), i - 2);
    give(s, 0, dims_set(d, 1, size_multiply(dims_size(kernel, 1), size_from(attr_integer(s->node, "group", 1)))));
}

/* Unknown if it matters whether a runtime multiplies floats or doubles. */
static int64_t scaled(int64_t size, double scale)
{
    const double exact = floor((double)size * scale);
    if (scale == 1)
        return size;
    return size >= 0 && scale > 0 && exact < 0x1p24 && exact == floor((double)((float)size * (float)scale))
               ? (int64_t)exact
               : SIZE_UNKNOWN;
}

static double scale_of(const struct step *s, size_t index)
{
    const union attr_item *const item = node_item(s->node, "scales", ATTR_FLOAT, index);
    const struct array *const scales = in_fact(s, s->input_count > 2 ? 2 : 1)->value;
    if (bytes_is(attr_string(s->node, "coordinate_transformation_mode"), "tf_crop_and_resize"))
        return NAN;
    if (item)
        return (double)item->real;
    return scales && scales->dtype == DTYPE_FLOAT32 && index < scales->count && array_knows(scales, index)
               ? number_real(array_number(scales, index))
               : (double)NAN;
}

static void resize(const struct step *s)
{
    const struct dims sizes = in_sizes(s, 3);
    const struct bytes policy = attr_string(s->node, "keep_aspect_ratio_policy");
    const bool has_sizes = has_input(s, 3) && (!sizes.has_rank || sizes.rank);
    struct dims d = in_dims(s, 0);
    d = d.has_rank || !sizes.rank || attr_length(s->node, "axes") ? d : dims_unknown(sizes.rank);
    const struct integers axes = given_axes(s, SIZE_MAX, d.rank);
    for (int i = 0; i < axes.count; i++)
        d = dims_set(d, axes.at[i],
                     !has_sizes ? scaled(dims_size(d, axes.at[i]), scale_of(s, (size_t)i))
                     : !policy.len || bytes_is(policy, "stretch") ? dims_size(sizes, i)
                                                                  : SIZE_UNKNOWN);
    give(s, 0, axes.has_count ? d : NO_DIMS);
}

/* The further outputs are statistics, like the mean that it takes. */
static void batch_norm(const struct step *s)
{
    give(s, 0, in_dims(s, 0));
    give_rest(s, 1, in_dims(s, 3));
}

static void layer_norm(const struct step *s)
{
    struct dims d = in_dims(s, 0);
    const int first = axis_within(attr_integer(s->node, "axis", -1), d.rank);
    give(s, 0, d);
    for (int i = first; first >= 0 && i < d.rank; i++)
        d.at[i] = 1;
    give_rest(s, 1, first < 0 ? NO_DIMS : d);
}

static void recurrent(const struct step *s)
{
    const struct dims x = dims_with_rank(in_dims(s, 0), 3);
    const int64_t ways = bytes_is(attr_string(s->node, "direction"), "bidirectional") ? 2 : 1;
    const int64_t units = size_from(attr_integer(s->node, "hidden_size", -1));
    const bool batch_first = attr_integer(s->node, "layout", 0);
    give(s, 0, batch_first ? DIMS(x.at[0], x.at[1], ways, units) : DIMS(x.at[0], ways, x.at[1], units));
    give_rest(s, 1, batch_first ? DIMS(x.at[0], ways, units) : DIMS(ways, x.at[1], units));
}

/* As [batch, heads, length, width]. An input of three axes has its heads side by side in the last. */
static struct dims in_heads(const struct step *s, size_t slot, const char *count)
{
    const struct dims d = in_dims(s, slot);
    const int64_t heads = size_from(attr_integer(s->node, count, -1));
    return d.rank == 3 ? DIMS(d.at[0], heads, d.at[1], size_divide(d.at[2], heads)) : dims_with_rank(d, 4);
}

/* The result is like the query, with heads as wide as those of the values. Then come the keys and the values, with the
 * earlier ones before them, and the scores. */
static void attention(const struct step *s)
{
    enum { QUERY, KEYS, VALUES, PAST_KEYS = 4 };
    const struct dims query = in_heads(s, QUERY, "q_num_heads");
    const struct dims keys = in_heads(s, KEYS, "kv_num_heads");
    const struct dims values = in_heads(s, VALUES, "kv_num_heads");
    const int64_t length =
        has_input(s, PAST_KEYS) ? size_add(keys.at[2], dims_size(in_dims(s, PAST_KEYS), 2)) : keys.at[2];
    give(s, 0,
         dims_set(in_dims(s, QUERY), -1,
                  in_dims(s, QUERY).rank == 3 ? size_multiply(values.at[3], query.at[1]) : values.at[3]));
    give(s, 1, dims_set(keys, 2, length));
    give(s, 2, dims_set(values, 2, length));
    give(s, 3, dims_set(query, 3, length));
}

/* Its weights make the queries, the keys and the values at once. */
static void attention_with_weights(const struct step *s)
{
    const int64_t third = size_divide(dims_size(in_dims(s, 1), 1), 3);
    give(s, 0, dims_set(dims_with_rank(in_dims(s, 0), 3), 2, size_from(listed(s, "qkv_hidden_sizes", 2, third))));
}

/* Without keys, the query holds them and the values too. */
static void grouped_attention(const struct step *s)
{
    give(s, 0, has_input(s, 1) ? in_dims(s, 0) : dims_set(in_dims(s, 0), -1, SIZE_UNKNOWN));
}

static void loss(const struct step *s)
{
    give(s, 0, bytes_is(attr_string(s->node, "reduction"), "none") ? in_dims(s, 1) : SCALAR_DIMS);
    give(s, 1, in_dims(s, 0));
}

const struct rule onnx_network_rules[] = {
    {"Celu Dropout Elu Gelu GroupNormalization HardSigmoid HardSwish Hardmax InstanceNormalization LRN LeakyRelu "
     "LogSoftmax LpNormalization MeanVarianceNormalization Mish PRelu RMSNormalization Relu RotaryEmbedding Selu "
     "Shrink Sigmoid Softmax Softplus Softsign Swish Tanh ThresholdedRelu QuantizeLinear DequantizeLinear " MS
     "BiasGelu " MS "FastGelu " MS "Gelu " MS "QuickGelu " MS "RotaryEmbedding " MS "QuantizeLinear " MS
     "DequantizeLinear " MS "QLinearLeakyRelu " MS "QLinearSigmoid " MS "QLinearSoftmax",
     by_pattern, "*>*"},
    {"DynamicQuantizeLinear", by_pattern, "*>*,,"},
    {"Conv ConvInteger DeformConv " MS "FusedConv", convolution, .number = 1},
    {"QLinearConv", convolution, .number = 3},
    {"ConvTranspose", transposed_convolution},
    {"AveragePool LpPool MaxPool " MS "QLinearAveragePool", pool},
    {"GlobalAveragePool GlobalLpPool GlobalMaxPool " MS "QLinearGlobalAveragePool", global_pool},
    {"Resize Upsample", resize},
    {"GridSample", by_pattern, "nc*,n+.>nc+"},
    {"RoiAlign", by_pattern, ".c..,r.>rc{output_height}{output_width}"},
    {"NonMaxSuppression", by_pattern, ">.3"},
    {"BatchNormalization", batch_norm},
    {"LayerNormalization SimplifiedLayerNormalization", layer_norm},
    {MS "SkipLayerNormalization " MS "SkipSimplifiedLayerNormalization", by_pattern, "*>*,_,_,*"},
    {MS "EmbedLayerNormalization", by_pattern, "bs,_,.h>bsh,_,bsh"},
    {"GRU LSTM RNN " MS "DynamicQuantizeLSTM", recurrent},
    {"Attention", attention},
    {MS "Attention " MS "QAttention", attention_with_weights},
    {MS "MultiHeadAttention", by_pattern, "bs.,_,..v>bsv,_"},
    {MS "GroupQueryAttention", grouped_attention},
    {"NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", loss},
    {0},
};
