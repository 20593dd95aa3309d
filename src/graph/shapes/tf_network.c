/* Rules for TensorFlow's convolutions, pools, normalisation, losses, recurrent cells and images. */
#include "graph/shapes/tf_network.h"

static bool channels_come_first(const struct node *n)
{
    const struct bytes format = attr_string(n, "data_format");
    return bytes_starts(format, "NC") || bytes_is(format, "CHANNELS_FIRST");
}

/* Layouts that split the channels in two, or put the batch elsewhere, have no rules. */
static bool has_plain_layout(const struct node *n)
{
    const struct bytes format = attr_string(n, "data_format");
    return !format.len || (bytes_starts(format, "N") && !bytes_ends(format, "VECT_C"));
}

int channel_axis(const struct node *n)
{
    return channels_come_first(n) ? 1 : -1;
}

static struct integers attr_dilations(const struct node *n)
{
    return attr_integers(n, attr_length(n, "rates") ? "rates" : "dilations");
}

struct window attr_window(const struct node *n, int axis, int64_t size, const struct integers *strides)
{
    const struct bytes padding = attr_string(n, "padding");
    const struct integers pads =
        bytes_is(padding, "EXPLICIT") ? attr_integers(n, "explicit_paddings") : (struct integers){0};
    const struct integers dilations = attr_dilations(n);
    const size_t pair = 2 * (size_t)axis;
    return (struct window){.size = size,
                           .stride = strides->at[axis],
                           .dilation = dilations.count ? dilations.at[axis] : 1,
                           .before = pads.at[pair],
                           .after = pads.at[pair + 1],
                           .is_same = bytes_is(padding, "SAME")};
}

/* Slides a window over each axis of `d`, which has a size in `sizes` and a stride in `strides`. */
static struct dims slide(const struct node *n, struct dims d, struct dims sizes, struct integers strides)
{
    const struct bytes padding = attr_string(n, "padding");
    const bool is_explicit = bytes_is(padding, "EXPLICIT");
    const struct integers pads = attr_integers(n, "explicit_paddings");
    const struct integers dilations = attr_dilations(n);
    if (!integers_known(&strides))
        return dims_unknown(d.rank);
    if (!has_plain_layout(n) || strides.count != d.rank || (dilations.count && dilations.count != d.rank) ||
        (is_explicit ? pads.count != 2 * d.rank : !bytes_is(padding, "SAME") && !bytes_is(padding, "VALID")))
        return NO_DIMS;
    for (size_t i = 0; i < (size_t)d.rank; i++) {
        const struct window w = attr_window(n, (int)i, dims_size(sizes, (int64_t)i), &strides);
        if (w.size != 1 || w.stride != 1 || w.before || w.after)
            d.at[i] = window_positions(d.at[i], w);
    }
    return d;
}

/* `filter` has a size for each spatial axis. */
static void convolve(const struct step *s, struct dims input, struct dims filter, int64_t channels)
{
    const int rank = filter.rank + 2;
    const int axis = channel_axis(s->node);

    if (!input.has_rank)
        input = dims_unknown(rank);
    const struct dims sizes = dims_insert(dims_insert(filter, 0, 1), axis, 1);
    const struct dims out = slide(s->node, dims_from(input, -rank), sizes, attr_integers(s->node, "strides"));
    give(s, 0, dims_chain(dims_before(input, -rank), dims_set(out, axis, channels)));
    give_rest(s, 1, SCALAR_DIMS);
}

/* `number` is the count of spatial axes. */
static void convolution(const struct step *s)
{
    const struct dims filter = dims_with_rank(in_dims(s, 1), s->rule->number + 2);
    convolve(s, in_dims(s, 0), dims_before(filter, -2), dims_size(filter, -1));
}

/* Pads, and with `number` set first resizes, as graphs that were optimized for inference do. */
static void fused_convolution(const struct step *s)
{
    const size_t slot = 1 + (size_t)s->rule->number;
    const struct integers amounts = in_integers(s, slot);
    const struct dims filter = dims_with_rank(in_dims(s, slot + 1), 4);
    struct dims input = dims_with_rank(in_dims(s, 0), 4);
    for (int i = 0; s->rule->number && i < 2; i++)
        input.at[i + 1] = dims_size(in_sizes(s, 1), i);
    convolve(s, dims_pad(input, &amounts), dims_before(filter, -2), filter.at[3]);
}

static void depthwise(const struct step *s)
{
    const struct dims filter = dims_with_rank(in_dims(s, 1), 4);
    const int64_t channels = size_both(filter.at[2], dims_size(in_dims(s, 0), channel_axis(s->node)));
    convolve(s, in_dims(s, 0), dims_before(filter, -2), size_multiply(channels, filter.at[3]));
}

static void dilation(const struct step *s)
{
    const struct dims filter = dims_with_rank(in_dims(s, 1), 3);
    convolve(s, in_dims(s, 0), dims_before(filter, -1), filter.at[2]);
}

/* Input 0 has the result's shape, or only its height and width. */
static void transposed_convolution(const struct step *s)
{
    const int axis = channel_axis(s->node);
    struct dims d = in_sizes(s, 0);
    if (d.rank == 2)
        d = dims_insert(dims_insert(d, 0, SIZE_UNKNOWN), axis, SIZE_UNKNOWN);
    d = dims_with_rank(d, 4);
    d.at[0] = size_both(d.at[0], dims_size(in_dims(s, 2), 0));
    /* With groups, the result has a multiple of the filter's channels, so those say nothing. */
    give(s, 0, d);
}

struct dims attr_sizes(const struct node *n, const char *key)
{
    const struct integers list = attr_integers(n, key);
    struct dims d = dims_unknown(list.count);
    for (int i = 0; i < d.rank; i++)
        d.at[i] = size_from(list.at[i]);
    return d;
}

/* `number` is the rank. */
static void pool(const struct step *s)
{
    give_rest(s, 0,
              slide(s->node, dims_with_rank(in_dims(s, 0), s->rule->number), attr_sizes(s->node, "ksize"),
                    attr_integers(s->node, "strides")));
}

static void pool_by_inputs(const struct step *s)
{
    give(s, 0, slide(s->node, dims_with_rank(in_dims(s, 0), 4), in_sizes(s, 1), in_integers(s, 2)));
}

static void patches(const struct step *s)
{
    const struct dims input = dims_with_rank(in_dims(s, 0), s->rule->number);
    const struct dims sizes = attr_sizes(s->node, "ksizes");
    give(s, 0,
         dims_set(slide(s->node, input, sizes, attr_integers(s->node, "strides")), -1,
                  size_multiply(dims_size(input, -1), dims_product(sizes))));
}

/* The tensor, and the channels of it and of the vector at `slot`, which must agree. */
static int64_t give_with_channels(const struct step *s, struct dims d, size_t slot)
{
    const int axis = d.rank > 2 ? channel_axis(s->node) : -1;
    const int64_t channels = size_both(dims_size(d, axis), dims_size(in_dims(s, slot), 0));
    give(s, 0, has_plain_layout(s->node) ? dims_set(d, axis, channels) : d);
    return channels;
}

static void bias_add(const struct step *s)
{
    give_with_channels(s, in_dims(s, 0), 1);
}

static void bias_gradient(const struct step *s)
{
    give(s, 0, DIMS(dims_size(in_dims(s, 0), channel_axis(s->node))));
}

static struct dims normalized_dims(const struct step *s)
{
    return dims_with_rank(in_dims(s, 0), attr_string(s->node, "data_format").len == strlen("NDHWC") ? 5 : 4);
}

static void batch_norm(const struct step *s)
{
    const int64_t channels = give_with_channels(s, normalized_dims(s), 1);
    for (size_t i = 1; i <= 4; i++)
        give(s, i, DIMS(channels));
}

static void batch_norm_gradient(const struct step *s)
{
    const int64_t channels = give_with_channels(s, dims_both(normalized_dims(s), in_dims(s, 1)), 2);
    give(s, 1, DIMS(channels));
    give(s, 2, DIMS(channels));
    give_rest(s, 3, DIMS(0));
}

static void cross_entropy(const struct step *s)
{
    const struct dims a = in_dims(s, 0);
    const struct dims b = in_dims(s, 1);
    const struct dims d =
        dims_with_rank(dims_broadcast(a.has_rank ? a : dims_unknown(2), b.has_rank ? b : dims_unknown(2)), 2);
    give(s, 0, dims_before(d, 1));
    give(s, 1, d);
}

/* DepthToSpace, or with `number` set SpaceToDepth. */
static void trade_depth(const struct step *s)
{
    const int64_t block = size_from(attr_integer(s->node, "block_size", SIZE_UNKNOWN));
    const int channels = axis_within(channel_axis(s->node), 4);
    struct dims d = dims_with_rank(in_dims(s, 0), 4);
    for (int i = 1; i < d.rank; i++) {
        const int64_t factor = i == channels ? size_multiply(block, block) : block;
        d.at[i] = (i == channels) == s->rule->number ? size_multiply(d.at[i], factor) : size_divide(d.at[i], factor);
    }
    if (has_plain_layout(s->node))
        give(s, 0, d);
}

/* BatchToSpace(ND), or with `number` set SpaceToBatch(ND). The last input pads or crops. */
static void trade_batch(const struct step *s)
{
    const int64_t block = size_from(attr_integer(s->node, "block_size", SIZE_UNKNOWN));
    const struct dims blocks = block >= 0 ? DIMS(block, block) : in_sizes(s, 1);
    const struct dims margins = in_sizes(s, block >= 0 ? 1 : 2);
    struct dims d = in_dims(s, 0);
    if (!blocks.has_rank || blocks.rank >= d.rank) {
        give(s, 0, d.has_rank ? dims_unknown(d.rank) : d);
        return;
    }
    d.at[0] = (s->rule->number ? size_multiply : size_divide)(d.at[0], dims_product(blocks));
    for (int64_t i = 0; i < blocks.rank; i++) {
        const int64_t margin = size_add(dims_size(margins, 2 * i), dims_size(margins, 2 * i + 1));
        int64_t *const size = &d.at[i + 1];
        if (s->rule->number)
            *size = size_divide(size_add(*size, margin), blocks.at[i]);
        else
            *size = margin < 0 ? SIZE_UNKNOWN : size_offset(size_multiply(*size, blocks.at[i]), -margin);
    }
    give(s, 0, d);
}

static void decode_image(const struct step *s)
{
    const int64_t channels = attr_integer(s->node, "channels", 0);
    give(s, 0, DIMS(SIZE_UNKNOWN, SIZE_UNKNOWN, channels > 0 ? channels : SIZE_UNKNOWN));
}

static void suppress_overlaps(const struct step *s)
{
    give(s, 0, DIMS(attr_integer(s->node, "pad_to_max_output_size", false) ? in_size(s, 2) : SIZE_UNKNOWN));
    if (s->node->output_count == 3)
        s->outputs[1] = s->outputs[0];
    give(s, MAX(s->node->output_count, 2) - 1, SCALAR_DIMS);
}

static void cudnn_rnn(const struct step *s)
{
    const struct dims state = dims_with_rank(in_dims(s, 1), 3);
    const int64_t directions = bytes_is(attr_string(s->node, "direction"), "bidirectional") ? 2 : 1;
    give(s, 0, dims_set(dims_with_rank(in_dims(s, 0), 3), -1, size_multiply(state.at[2], directions)));
    give(s, 1, state);
    if (bytes_is(attr_string(s->node, "rnn_mode"), "lstm"))
        give(s, 2, in_dims(s, 2));
}

const struct rule tf_network_rules[] = {
    {"Conv2D _FusedConv2D QuantizedConv2D", convolution, .number = 2},
    {"Conv3D", convolution, .number = 3},
    {"FusedPadConv2D", fused_convolution},
    {"FusedResizeAndPadConv2D", fused_convolution, .number = true},
    {"DepthwiseConv2dNative", depthwise},
    {"Dilation2D", dilation},
    {"Conv2DBackpropInput", transposed_convolution},
    {"DepthwiseConv2dNativeBackpropInput AvgPoolGrad", by_pattern, "=abcd>abcd"},
    {"Conv2DBackpropFilter DepthwiseConv2dNativeBackpropFilter", by_pattern, "_,=abcd>abcd"},
    {"Conv3DBackpropInputV2 AvgPool3DGrad", by_pattern, "=abcde>abcde"},
    {"Conv3DBackpropFilterV2", by_pattern, "_,=abcde>abcde"},
    {"Conv2DBackpropInputV2 Dilation2DBackpropInput MaxPoolGrad MaxPoolGradV2 MaxPoolGradWithArgmax LRN LRNGrad "
     "FractionalMaxPoolGrad",
     by_pattern, "abcd>abcd"},
    {"Conv3DBackpropInput MaxPool3DGrad", by_pattern, "abcde>abcde"},
    {"Conv2DBackpropFilterV2 Conv3DBackpropFilter Dilation2DBackpropFilter MaxPoolGradGrad MaxPoolGradGradV2 "
     "MaxPool3DGradGrad",
     by_pattern, "_,*>*"},
    {"AvgPool MaxPool MaxPoolWithArgmax", pool, .number = 4},
    {"AvgPool3D MaxPool3D", pool, .number = 5},
    {"MaxPoolV2", pool_by_inputs},
    {"ExtractImagePatches", patches, .number = 4},
    {"ExtractVolumePatches", patches, .number = 5},
    {"DepthToSpace", trade_depth},
    {"SpaceToDepth", trade_depth, .number = true},
    {"BatchToSpace BatchToSpaceND", trade_batch},
    {"SpaceToBatch SpaceToBatchND", trade_batch, .number = true},

    {"Elu LeakyRelu LogSoftmax Relu Relu6 Selu Softmax Softplus Softsign BatchNormWithGlobalNormalization "
     "DataFormatDimMap DataFormatVecPermute Dequantize FakeQuantWithMinMaxArgs FakeQuantWithMinMaxArgsGradient "
     "FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel QuantizeAndDequantize QuantizeAndDequantizeV2 "
     "QuantizeAndDequantizeV3 QuantizeAndDequantizeV4",
     by_pattern, "*>*"},
    {"EluGrad LeakyReluGrad Relu6Grad ReluGrad SeluGrad SoftplusGrad SoftsignGrad", by_pattern, "*,*>*"},
    {"FakeQuantWithMinMaxVarsGradient FakeQuantWithMinMaxVarsPerChannelGradient QuantizeAndDequantizeV4Grad",
     by_pattern, "*,*,+>*,+"},
    {"QuantizeV2", by_pattern, "*,+>*,+"},
    {"QuantizedBiasAdd QuantizedRelu QuantizedRelu6 Requantize QuantizeDownAndShrinkRange", by_pattern, "*>*,"},
    {"BiasAdd BiasAddV1", bias_add},
    {"BiasAddGrad", bias_gradient},
    {"FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", batch_norm},
    {"FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3", batch_norm_gradient},
    {"BatchNormWithGlobalNormalizationGrad", by_pattern, "*,+>*,+"},

    {"L2Loss RequantizationRange", by_pattern, ">"},
    {"SoftmaxCrossEntropyWithLogits", cross_entropy},
    {"SparseSoftmaxCrossEntropyWithLogits", by_pattern, "bc,b>b,bc"},
    {"InTopK InTopKV2", by_pattern, "b.,b>b"},
    {"TopK", by_pattern, "*.>*{k}"},
    {"TopKV2", by_pattern, "*.,=k>*k"},
    {"NthElement", by_pattern, "*.>*"},
    {"CTCLoss CTCLossV2", by_pattern, "tbc,_,_,b>b,tbc"},
    {"CTCGreedyDecoder", by_pattern, ".b.,b>.2,.,2,b1"},

    {"LSTMBlockCell", by_pattern, "b.,bc>bc"},
    {"LSTMBlockCellGrad", by_pattern, "b.,bc,_,_,_,_,_,g>bc,bg,c"},
    {"BlockLSTM BlockLSTMV2", by_pattern, "_,tb.,bc,bc,_,c>tbc"},
    {"BlockLSTMGrad BlockLSTMGradV2", by_pattern, "_,tbi,bc,bc,wg,c,c,c,g>tbi,bc,bc,wg,c,c,c,g"},
    {"GRUBlockCell", by_pattern, "b.,bc>bc"},
    {"GRUBlockCellGrad", by_pattern, "bi,bc,.g>bi,bc,bc,bg"},
    {"CudnnRNN CudnnRNNV2 CudnnRNNV3", cudnn_rnn},
    {"CudnnRNNBackprop CudnnRNNBackpropV2 CudnnRNNBackpropV3", by_pattern, "abc,def,*,+>abc,def,*,+"},

    {"ResizeArea ResizeBicubic ResizeBilinear ResizeNearestNeighbor ScaleAndTranslate", by_pattern, "b..c,=hw>bhwc"},
    {"ResizeNearestNeighborGrad", by_pattern, "b..c,=hw>bhwc"},
    {"ResizeBicubicGrad ResizeBilinearGrad ScaleAndTranslateGrad", by_pattern, "b..c,bhwc>bhwc"},
    {"CropAndResizeGradBoxes", by_pattern, "_,_,*>*"},
    {"CropAndResize", by_pattern, "...c,n.,n,=hw>nhwc"},
    {"CropAndResizeGradImage", by_pattern, "_,_,_,=abcd>abcd"},
    {"ImageProjectiveTransformV2 ImageProjectiveTransformV3", by_pattern, "b..c,_,=hw>bhwc"},
    {"ExtractGlimpse ExtractGlimpseV2", by_pattern, "b..c,=hw>bhwc"},
    {"AdjustContrast AdjustContrastv2 AdjustHue AdjustSaturation DrawBoundingBoxes DrawBoundingBoxesV2 HSVToRGB "
     "RGBToHSV",
     by_pattern, "*>*"},
    {"DecodeAndCropJpeg DecodeBmp DecodeJpeg DecodePng", decode_image},
    {"DecodeGif", by_pattern, ">...3"},
    {"EncodeJpeg EncodeJpegVariableQuality EncodeWav", by_pattern, ">"},
    {"EncodePng", by_pattern, "*...>*"},
    {"ExtractJpegShape", by_pattern, ">3"},
    {"SampleDistortedBoundingBox SampleDistortedBoundingBoxV2 StatelessSampleDistortedBoundingBox", by_pattern,
     ">3,3,114"},
    {"NonMaxSuppression NonMaxSuppressionV2 NonMaxSuppressionV3 NonMaxSuppressionWithOverlaps", by_pattern, ">."},
    {"NonMaxSuppressionV4 NonMaxSuppressionV5", suppress_overlaps},
    {"CombinedNonMaxSuppression", by_pattern, "b...>b.4,b.,b.,b"},
    {"DecodeWav", by_pattern, ">..,"},
    {"AudioSpectrogram", by_pattern, ".c>c.."},
    {"Mfcc", by_pattern, "ct.>ct{dct_coefficient_count}"},
    {0},
};
