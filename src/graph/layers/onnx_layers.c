/* What ONNX's ops do for a layer. A convolution's weights are [out, in / groups, window...]. */
#include "graph/layers/finder.h"

#define MS "com.microsoft::"

static const struct op_kind kinds[] = {
    {NULL, ROLE_PASSES, .ops = "QuantizeLinear DequantizeLinear " MS "QuantizeLinear " MS "DequantizeLinear"},
    {NULL, ROLE_PREPARES, .ops = "DynamicQuantizeLinear"},
    {"Reshape", ROLE_REARRANGES, .ops = "Reshape Squeeze Unsqueeze"},
    {"Flatten", ROLE_REARRANGES, .ops = "Flatten"},
    {"Transpose", ROLE_REARRANGES, .ops = "Transpose"},
    {NULL, ROLE_REARRANGES, .ops = "Slice Cast CastLike Expand"},
    {"Add", ROLE_ARITHMETIC, .ops = "Add Sum " MS "QLinearAdd"},
    {"Mul", ROLE_ARITHMETIC, .ops = "Mul " MS "QLinearMul"},
    {"Select", ROLE_ARITHMETIC, .ops = "Where"},
    {"Maximum", ROLE_ARITHMETIC, .ops = "Max"},
    {"Minimum", ROLE_ARITHMETIC, .ops = "Min"},
    {"Average", ROLE_ARITHMETIC, .ops = "Mean"},
    {NULL, ROLE_ARITHMETIC,
     .ops = "Sub Div Neg Abs Sqrt Reciprocal Pow Exp Log Erf Floor Ceil Round Sin Cos Equal Less LessOrEqual Greater "
            "GreaterOrEqual And Or Not"},
    {"Mean", ROLE_REDUCES, .ops = "ReduceMean"},
    {"Sum", ROLE_REDUCES, .ops = "ReduceSum"},
    {"Max", ROLE_REDUCES, .ops = "ReduceMax"},
    {"Min", ROLE_REDUCES, .ops = "ReduceMin"},
    {NULL, ROLE_REDUCES, .ops = "ReduceProd ReduceL1 ReduceL2 ReduceSumSquare"},
    {"ReLU", ROLE_ACTIVATES, .ops = "Relu"},
    {"LeakyReLU", ROLE_ACTIVATES, .ops = "LeakyRelu " MS "QLinearLeakyRelu"},
    {"PReLU", ROLE_ACTIVATES, .ops = "PRelu"},
    {"ELU", ROLE_ACTIVATES, .ops = "Elu"},
    {"SELU", ROLE_ACTIVATES, .ops = "Selu"},
    {"GELU", ROLE_ACTIVATES, .ops = "Gelu " MS "Gelu " MS "FastGelu " MS "BiasGelu " MS "QuickGelu"},
    {"Sigmoid", ROLE_ACTIVATES, .ops = "Sigmoid " MS "QLinearSigmoid"},
    {"Softmax", ROLE_ACTIVATES, .ops = "Softmax " MS "QLinearSoftmax"},
    {NULL, ROLE_ACTIVATES, .ops = "Tanh LogSoftmax Softplus Softsign HardSigmoid HardSwish Mish Swish Celu Clip"},
    {"Concat", ROLE_OTHER, .ops = "Concat " MS "QLinearConcat"},
    {"Resize", ROLE_OTHER, .ops = "Resize Upsample"},
    {"Embedding", ROLE_OTHER, .ops = MS "EmbedLayerNormalization"},
    {"CrossEntropy", ROLE_OTHER, .ops = "SoftmaxCrossEntropyLoss"},
    {"MaxPool", ROLE_POOLS, .ops = "MaxPool"},
    {"AvgPool", ROLE_POOLS, .ops = "AveragePool " MS "QLinearAveragePool"},
    {"GlobalAvgPool", ROLE_POOLS, .ops = "GlobalAveragePool " MS "QLinearGlobalAveragePool"},
    {NULL, ROLE_POOLS, .ops = "GlobalMaxPool LpPool GlobalLpPool"},
    {"BatchNorm", ROLE_NORMALIZES, .ops = "BatchNormalization"},
    {"LayerNorm", ROLE_NORMALIZES, .ops = "LayerNormalization " MS "SkipLayerNormalization"},
    {"RMSNorm", ROLE_NORMALIZES,
     .ops = "RMSNormalization SimplifiedLayerNormalization " MS "SkipSimplifiedLayerNormalization"},
    {"GroupNorm", ROLE_NORMALIZES, .ops = "GroupNormalization"},
    {"InstanceNorm", ROLE_NORMALIZES, .ops = "InstanceNormalization"},
    {NULL, ROLE_NORMALIZES, .ops = "LRN"},
    {"MatMul", ROLE_MULTIPLIES, MATRIX_PRODUCT,
     "MatMul Gemm MatMulInteger QLinearMatMul " MS "FusedMatMul " MS "FusedGemm " MS "QGemm " MS "MatMulNBits " MS
     "DynamicQuantizeMatMul " MS "MatMulIntegerToFloat"},
    {"Einsum", ROLE_MULTIPLIES, EINSUM, "Einsum"},
    {"Conv", ROLE_MULTIPLIES, CONVOLUTION, "Conv ConvInteger QLinearConv DeformConv " MS "FusedConv"},
    {"ConvTranspose", ROLE_MULTIPLIES, TRANSPOSED_CONVOLUTION, "ConvTranspose"},
    {"LSTM", ROLE_MULTIPLIES, UNCOUNTED_PRODUCT, "LSTM " MS "DynamicQuantizeLSTM"},
    {NULL, ROLE_MULTIPLIES, UNCOUNTED_PRODUCT, "GRU RNN"},
    {"Attention", ROLE_MULTIPLIES, UNCOUNTED_PRODUCT,
     "Attention " MS "Attention " MS "QAttention " MS "MultiHeadAttention " MS "GroupQueryAttention"},
    {0},
};

static int64_t integer(const struct node *n, const char *key)
{
    const union attr_item *const item = node_item(n, key, ATTR_INT, 0);
    return item ? item->integer : 0;
}

/* A quantized op takes a scale and a zero point after each operand. */
static struct shape second_operand(const struct node *n)
{
    return input_shape(n, bytes_starts(name_bytes(n->op), "QLinear") || node_is(n, MS "QGemm") ? 3 : 1);
}

static uint64_t matrix_product(const struct finder *f, const struct node *n)
{
    const struct shape right = second_operand(n);
    const bool is_turned = integer(n, "transB");
    if (integer(n, "N") > 0) /* its weights are packed in blocks */
        return count_product(elements_of_first_input(f, n), (uint64_t)integer(n, "N"));
    return matrix_multiply_adds(f, n, right, is_turned || right.rank == 1);
}

/* Each step of each sequence is multiplied by all the input weights and all the state weights. */
static uint64_t recurrence(const struct finder *f, const struct node *n)
{
    const struct shape x = input_shape(n, 0);
    const uint64_t steps = count_quotient(elements_of_shape(f, x), size_from_end(x, 1));
    return count_product(steps, count_sum(count_of(input_shape(n, 1)), count_of(input_shape(n, 2))));
}

/* Each query meets each key, the earlier ones included, and the result sums over as many values. */
static uint64_t attention(const struct finder *f, const struct node *n)
{
    const bool projects = node_is(n, MS "Attention");
    const size_t past = node_is(n, MS "MultiHeadAttention") ? 6 : 4;
    if (!projects && !node_is(n, "Attention") && !(node_is(n, MS "MultiHeadAttention") && node_input(n, 2)))
        return UNKNOWN_COUNT;
    const uint64_t keys = count_sum(size_from_end(input_shape(n, projects ? 0 : 1), 2),
                                    node_input(n, past) ? size_from_end(input_shape(n, past), 2) : 0);
    const uint64_t results = elements_of_output(f, n);
    const uint64_t queries = projects ? results : elements_of_shape(f, input_shape(n, 0));
    return count_sum(count_product(count_sum(queries, results), keys),
                     projects ? matrix_multiply_adds(f, n, input_shape(n, 1), false) : 0);
}

static uint64_t multiply_adds(const struct finder *f, const struct node *n)
{
    const struct shape kernel = second_operand(n);
    const uint64_t per_channel =
        kernel.rank ? count_quotient(count_of(kernel), size_from_end(kernel, kernel.rank)) : UNKNOWN_COUNT;
    switch (facts_of(f, n)->kind->product) {
    case MATRIX_PRODUCT:
        return matrix_product(f, n);
    case EINSUM:
        return n->input_count > 2 ? UNKNOWN_COUNT : einsum_multiply_adds(f, n);
    case CONVOLUTION:
        return count_product(elements_of_output(f, n), per_channel);
    case TRANSPOSED_CONVOLUTION:
        return count_product(elements_of_shape(f, input_shape(n, 0)), per_channel);
    default:
        return integer(n, "hidden_size") ? recurrence(f, n) : attention(f, n);
    }
}

static void add_listed(struct buffer *out, const char *mark, const struct node *n, const char *key)
{
    int64_t sizes[3];
    size_t count = 0;
    for (; count < COUNT_OF(sizes) && node_item(n, key, ATTR_INT, count); count++)
        sizes[count] = node_item(n, key, ATTR_INT, count)->integer;
    details_add_sizes(out, mark, sizes, count);
}

static void add_details(struct buffer *out, const struct finder *f, const struct node *n)
{
    const struct op_kind *const kind = facts_of(f, n)->kind;
    const struct shape kernel = second_operand(n);
    const union attr_item *const activation = node_item(n, "activation", ATTR_STRING, 0);
    const union attr_item *const direction = node_item(n, "direction", ATTR_STRING, 0);
    const bool convolves = kind->product == CONVOLUTION || kind->product == TRANSPOSED_CONVOLUTION;
    if (convolves && !node_item(n, "kernel_shape", ATTR_INT, 0) && kernel.rank > 2 && kernel.rank < 6 &&
        count_of(kernel) != UNKNOWN_COUNT)
        details_add_sizes(out, "", kernel.sizes + 2, kernel.rank - 2);
    add_listed(out, "", n, "kernel_shape");
    add_listed(out, "/", n, "strides");
    add_listed(out, "d", n, "dilations");
    add_listed(out, "g", n, "group");
    if (direction && bytes_is(direction->text, "bidirectional"))
        details_add_word(out, direction->text);
    if (activation && activation->text.len < 32)
        details_add_word(out, activation->text);
}

const struct layer_dialect onnx_layers = {kinds, multiply_adds, add_details};
