/* What TFLite's ops do for a layer. Its kernels have the output channels first. */
#include "graph/layers/finder.h"

static const struct op_kind kinds[] = {
    {NULL, ROLE_PASSES, .ops = "DENSIFY"},
    {"SpaceToBatch", ROLE_PREPARES, .ops = "SPACE_TO_BATCH_ND"},
    {"Reshape", ROLE_REARRANGES, .ops = "RESHAPE EXPAND_DIMS SQUEEZE"},
    {"Transpose", ROLE_REARRANGES, .ops = "TRANSPOSE"},
    {"Slice", ROLE_REARRANGES, .ops = "STRIDED_SLICE SLICE"},
    {"Cast", ROLE_REARRANGES, .ops = "CAST"},
    {"Quantize", ROLE_REARRANGES, .ops = "QUANTIZE"},
    {"Dequantize", ROLE_REARRANGES, .ops = "DEQUANTIZE"},
    {NULL, ROLE_REARRANGES, .ops = "BATCH_TO_SPACE_ND BROADCAST_TO"},
    {"Add", ROLE_ARITHMETIC, .ops = "ADD ADD_N"},
    {"Sub", ROLE_ARITHMETIC, .ops = "SUB"},
    {"Mul", ROLE_ARITHMETIC, .ops = "MUL"},
    {"Div", ROLE_ARITHMETIC, .ops = "DIV"},
    {"Select", ROLE_ARITHMETIC, .ops = "SELECT SELECT_V2"},
    {"Rsqrt", ROLE_ARITHMETIC, .ops = "RSQRT"},
    {"Erf", ROLE_ARITHMETIC, .ops = "FlexErf FlexErfc"},
    {NULL, ROLE_ARITHMETIC,
     .ops = "NEG ABS SQUARE SQRT POW EXP LOG SIN COS MAXIMUM MINIMUM SQUARED_DIFFERENCE FLOOR CEIL ROUND FLOOR_DIV "
            "FLOOR_MOD EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL LOGICAL_AND LOGICAL_OR LOGICAL_NOT "
            "FAKE_QUANT"},
    {"Mean", ROLE_REDUCES, .ops = "MEAN"},
    {"Sum", ROLE_REDUCES, .ops = "SUM"},
    {"Max", ROLE_REDUCES, .ops = "REDUCE_MAX"},
    {NULL, ROLE_REDUCES, .ops = "REDUCE_MIN REDUCE_PROD REDUCE_ANY REDUCE_ALL"},
    {"ReLU", ROLE_ACTIVATES, .ops = "RELU RELU_N1_TO_1 RELU_0_TO_1"},
    {"ReLU6", ROLE_ACTIVATES, .ops = "RELU6"},
    {"LeakyReLU", ROLE_ACTIVATES, .ops = "LEAKY_RELU"},
    {"PReLU", ROLE_ACTIVATES, .ops = "PRELU"},
    {"ELU", ROLE_ACTIVATES, .ops = "ELU"},
    {"GELU", ROLE_ACTIVATES, .ops = "GELU"},
    {"HardSwish", ROLE_ACTIVATES, .ops = "HARD_SWISH"},
    {"Sigmoid", ROLE_ACTIVATES, .ops = "LOGISTIC"},
    {"Tanh", ROLE_ACTIVATES, .ops = "TANH"},
    {"Softmax", ROLE_ACTIVATES, .ops = "SOFTMAX"},
    {"LogSoftmax", ROLE_ACTIVATES, .ops = "LOG_SOFTMAX"},
    {"Concat", ROLE_OTHER, .ops = "CONCATENATION"},
    {"Pad", ROLE_OTHER, .ops = "PAD PADV2 MIRROR_PAD"},
    {"Resize", ROLE_OTHER, .ops = "RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR"},
    {"Gather", ROLE_OTHER, .ops = "GATHER GATHER_ND"},
    {"Embedding", ROLE_OTHER, .ops = "EMBEDDING_LOOKUP"},
    {"Split", ROLE_OTHER, .ops = "SPLIT SPLIT_V UNPACK"},
    {"Stack", ROLE_OTHER, .ops = "PACK"},
    {"If", ROLE_OTHER, .ops = "IF"},
    {"TopK", ROLE_OTHER, .ops = "TOPK_V2"},
    {"MaxPool", ROLE_POOLS, .ops = "MAX_POOL_2D FlexMaxPool3D"},
    {"AvgPool", ROLE_POOLS, .ops = "AVERAGE_POOL_2D FlexAvgPool3D"},
    {"L2Pool", ROLE_POOLS, .ops = "L2_POOL_2D"},
    {"L2Norm", ROLE_NORMALIZES, .ops = "L2_NORMALIZATION"},
    {"LRN", ROLE_NORMALIZES, .ops = "LOCAL_RESPONSE_NORMALIZATION"},
    {"MatMul", ROLE_MULTIPLIES, MATRIX_PRODUCT, "FULLY_CONNECTED BATCH_MATMUL"},
    {"Conv", ROLE_MULTIPLIES, CONVOLUTION, "CONV_2D CONV_3D"},
    {"DepthwiseConv", ROLE_MULTIPLIES, DEPTHWISE, "DEPTHWISE_CONV_2D"},
    {"ConvTranspose", ROLE_MULTIPLIES, TRANSPOSED_CONVOLUTION, "TRANSPOSE_CONV CONV_3D_TRANSPOSE"},
    {"LSTM", ROLE_MULTIPLIES, UNCOUNTED_PRODUCT, "LSTM UNIDIRECTIONAL_SEQUENCE_LSTM BIDIRECTIONAL_SEQUENCE_LSTM"},
    {"RNN", ROLE_MULTIPLIES, UNCOUNTED_PRODUCT, "RNN UNIDIRECTIONAL_SEQUENCE_RNN BIDIRECTIONAL_SEQUENCE_RNN"},
    {NULL, ROLE_MULTIPLIES, UNCOUNTED_PRODUCT,
     "SVDF STABLEHLO_CONVOLUTION STABLEHLO_DOT_GENERAL STABLEHLO_COMPOSITE STABLEHLO_CUSTOM_CALL FlexConv FlexConv2D "
     "FlexConv3D "
     "FlexDepthwiseConv2dNative FlexConv2DBackpropInput FlexConv2DBackpropFilter FlexConv3DBackpropInputV2 FlexMatMul "
     "FlexBatchMatMul FlexBatchMatMulV2 FlexBatchMatMulV3 FlexEinsum"},
    {0},
};

/* 3-D kernels are the exception: they are laid out as in TensorFlow. */
static uint64_t kernel_per_channel(struct shape kernel)
{
    return count_quotient(count_of(kernel), size_from_end(kernel, kernel.rank == 4 ? 4 : 1));
}

static uint64_t matrix_product(const struct finder *f, const struct node *n)
{
    const union attr_item *const adjoint = node_item(n, "adj_y", ATTR_BOOL, 0);
    const bool is_turned = node_is(n, "FULLY_CONNECTED") || (adjoint && adjoint->integer);
    return matrix_multiply_adds(f, n, input_shape(n, 1), is_turned);
}

/* Each of its constant matrices is applied once a step. */
static uint64_t recurrence(const struct finder *f, const struct node *n)
{
    uint64_t weights = 0;
    for (size_t slot = 1; slot < n->input_count; slot++) {
        const struct node *const from = flow_source(n, slot);
        if (from && input_shape(n, slot).rank == 2 && !node_is(from, "State") && !facts_of(f, from)->carries_data)
            weights = count_sum(weights, count_of(input_shape(n, slot)));
    }
    const uint64_t steps = count_quotient(elements_of_first_input(f, n), size_from_end(input_shape(n, 0), 1));
    return weights ? count_product(steps, weights) : UNKNOWN_COUNT;
}

static uint64_t multiply_adds(const struct finder *f, const struct node *n)
{
    const struct shape kernel = input_shape(n, 1);
    const uint64_t per_last_axis = count_quotient(count_of(kernel), size_from_end(kernel, 1));
    /* A dilated convolution may run on a batch enlarged by SPACE_TO_BATCH_ND, so measure after that is undone. */
    const bool is_unbatched = n->consumer_count == 1 && node_is(n->consumers[0]->to, "BATCH_TO_SPACE_ND");
    const struct node *const last = is_unbatched ? n->consumers[0]->to : n;
    switch (facts_of(f, n)->kind->product) {
    case MATRIX_PRODUCT:
        return matrix_product(f, n);
    case CONVOLUTION:
        return count_product(elements_of_output(f, last), kernel_per_channel(kernel));
    case DEPTHWISE:
        return count_product(elements_of_output(f, last), per_last_axis);
    case TRANSPOSED_CONVOLUTION:
        return count_product(elements_of_shape(f, input_shape(n, 2)), per_last_axis);
    default:
        return facts_of(f, n)->kind->type ? recurrence(f, n) : UNKNOWN_COUNT;
    }
}

/* Of the options for the depth, the height and the width, those that the op has. */
static void add_along_axes(struct buffer *out, const char *mark, const struct node *n, const char *const keys[3])
{
    int64_t sizes[3];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (node_item(n, keys[i], ATTR_INT, 0))
            sizes[count++] = node_item(n, keys[i], ATTR_INT, 0)->integer;
    details_add_sizes(out, mark, sizes, count);
}

static void add_details(struct buffer *out, const struct finder *f, const struct node *n)
{
    const enum product product = facts_of(f, n)->kind->product;
    const struct shape kernel = input_shape(n, 1);
    const union attr_item *const activation = node_item(n, "fused_activation_function", ATTR_STRING, 0);
    const bool has_kernel = product >= CONVOLUTION && product != UNCOUNTED_PRODUCT && count_of(kernel) != UNKNOWN_COUNT;
    if (has_kernel && (kernel.rank == 4 || kernel.rank == 5))
        details_add_sizes(out, "", kernel.sizes + (kernel.rank == 4), kernel.rank - 2);
    add_along_axes(out, "", n, (const char *[]){"filter_depth", "filter_height", "filter_width"});
    add_along_axes(out, "/", n, (const char *[]){"stride_d", "stride_h", "stride_w"});
    add_along_axes(out, "d", n, (const char *[]){"dilation_d_factor", "dilation_h_factor", "dilation_w_factor"});
    if (activation && !bytes_is(activation->text, "NONE"))
        details_add_word(out, activation->text);
}

const struct layer_dialect tflite_layers = {kinds, multiply_adds, add_details};
