#include "graph/layers/op_kinds.h"
#include "data/op_index.h"

static const struct op_kind tensorflow_kinds[] = {
    {NULL, ROLE_PASSES, .ops = "CheckNumerics EnsureShape Print aten::contiguous aten::detach aten::clone"},
    {NULL, ROLE_PREPARES, .ops = "SpaceToBatchND prim::ListConstruct prim::TupleConstruct"},
    {"Reshape", ROLE_REARRANGES,
     .ops = "Reshape ExpandDims Squeeze aten::view aten::reshape aten::unsqueeze aten::squeeze"},
    {"Flatten", ROLE_REARRANGES, .ops = "aten::flatten"},
    {"Transpose", ROLE_REARRANGES, .ops = "Transpose aten::transpose aten::permute aten::t"},
    {"Slice", ROLE_REARRANGES, .ops = "StridedSlice Slice aten::slice aten::select"},
    {NULL, ROLE_REARRANGES, .ops = "Cast BatchToSpaceND Switch Merge Enter Exit NextIteration aten::to"},
    {"Add", ROLE_ARITHMETIC, .ops = "Add AddV2 AddN BiasAdd aten::add aten::add_"},
    {"Mul", ROLE_ARITHMETIC, .ops = "Mul aten::mul aten::mul_"},
    {"Div", ROLE_ARITHMETIC, .ops = "RealDiv Div DivNoNan aten::div aten::div_"},
    {"Select", ROLE_ARITHMETIC, .ops = "Select SelectV2"},
    {NULL, ROLE_ARITHMETIC,
     .ops =
         "Sub Neg Abs Square Sqrt Rsqrt Pow Exp Log Log1p Erf Erfc Maximum Minimum ClipByValue SquaredDifference Floor "
         "Equal NotEqual Less LessEqual Greater GreaterEqual LogicalAnd LogicalOr LogicalNot FakeQuantWithMinMaxVars "
         "aten::sub aten::pow aten::sqrt aten::neg"},
    {NULL, ROLE_REDUCES, .ops = "Mean Sum Max Min Prod All Any aten::mean aten::sum"},
    {"ReLU", ROLE_ACTIVATES, .ops = "Relu aten::relu aten::relu_"},
    {"ReLU6", ROLE_ACTIVATES, .ops = "Relu6"},
    {"LeakyReLU", ROLE_ACTIVATES, .ops = "LeakyRelu aten::leaky_relu aten::leaky_relu_"},
    {"ELU", ROLE_ACTIVATES, .ops = "Elu aten::elu"},
    {"SELU", ROLE_ACTIVATES, .ops = "Selu"},
    {"GELU", ROLE_ACTIVATES, .ops = "aten::gelu"},
    {"Swish", ROLE_ACTIVATES, .ops = "aten::silu aten::silu_"},
    {"Sigmoid", ROLE_ACTIVATES, .ops = "Sigmoid aten::sigmoid"},
    {"Tanh", ROLE_ACTIVATES, .ops = "Tanh aten::tanh"},
    {"Softmax", ROLE_ACTIVATES, .ops = "Softmax aten::softmax"},
    {"LogSoftmax", ROLE_ACTIVATES, .ops = "LogSoftmax aten::log_softmax"},
    {NULL, ROLE_ACTIVATES, .ops = "Softplus Softsign"},
    {"Concat", ROLE_OTHER, .ops = "Concat ConcatV2 aten::cat"},
    {"Pad", ROLE_OTHER, .ops = "Pad PadV2 MirrorPad"},
    {"Resize", ROLE_OTHER, .ops = "ResizeBilinear ResizeNearestNeighbor ResizeBicubic ResizeArea"},
    {"Gather", ROLE_OTHER, .ops = "Gather GatherV2 ResourceGather"},
    {"Split", ROLE_OTHER, .ops = "Split SplitV Unpack"},
    {"Stack", ROLE_OTHER, .ops = "Pack"},
    {"TopK", ROLE_OTHER, .ops = "TopK TopKV2"},
    {"Dropout", ROLE_OTHER, .ops = "aten::dropout aten::dropout_"},
    {"CrossEntropy", ROLE_OTHER, .ops = "SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits"},
    {"MaxPool", ROLE_POOLS, .ops = "MaxPool MaxPoolV2 MaxPool3D MaxPoolWithArgmax aten::max_pool1d aten::max_pool2d"},
    {"AvgPool", ROLE_POOLS, .ops = "AvgPool AvgPool3D aten::avg_pool2d aten::adaptive_avg_pool2d"},
    {"BatchNorm", ROLE_NORMALIZES,
     .ops = "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3 BatchNormWithGlobalNormalization aten::batch_norm"},
    {"LayerNorm", ROLE_NORMALIZES, .ops = "aten::layer_norm"},
    {NULL, ROLE_NORMALIZES, .ops = "LRN"},
    {"MatMul", ROLE_MULTIPLIES, MATRIX_PRODUCT, "MatMul _FusedMatMul BatchMatMul BatchMatMulV2 BatchMatMulV3"},
    {"Einsum", ROLE_MULTIPLIES, EINSUM, "Einsum"},
    {"Conv", ROLE_MULTIPLIES, CONVOLUTION, "Conv Conv2D Conv3D _FusedConv2D"},
    {"DepthwiseConv", ROLE_MULTIPLIES, DEPTHWISE, "DepthwiseConv2dNative"},
    {"ConvTranspose", ROLE_MULTIPLIES, TRANSPOSED_CONVOLUTION, "Conv2DBackpropInput Conv3DBackpropInputV2"},
    {"Conv", ROLE_MULTIPLIES, UNCOUNTED_PRODUCT, "aten::_convolution aten::conv1d aten::conv2d aten::conv3d"},
    {"Dense", ROLE_MULTIPLIES, UNCOUNTED_PRODUCT, "aten::linear aten::addmm"},
    {"MatMul", ROLE_MULTIPLIES, UNCOUNTED_PRODUCT, "aten::matmul aten::bmm aten::mm"},
    {"Attention", ROLE_MULTIPLIES, UNCOUNTED_PRODUCT, "aten::scaled_dot_product_attention"},
    {"LSTM", ROLE_MULTIPLIES, UNCOUNTED_PRODUCT, "BlockLSTM BlockLSTMV2 LSTMBlockCell aten::lstm"},
    {"GRU", ROLE_MULTIPLIES, UNCOUNTED_PRODUCT, "GRUBlockCell aten::gru"},
    {"RNN", ROLE_MULTIPLIES, UNCOUNTED_PRODUCT, "CudnnRNN CudnnRNNV2 CudnnRNNV3"},
    {0},
};

/* Without functions, since cost.c and describe.c know these ops themselves. */
static const struct layer_dialect tensorflow_layers = {tensorflow_kinds};

const struct layer_dialect *layer_dialect_of(const struct graph *g)
{
    static const struct layer_dialect *const layer_dialects[DIALECTS] = {
        [DIALECT_TENSORFLOW] = &tensorflow_layers,
        [DIALECT_KERAS] = &tensorflow_layers,
        [DIALECT_ONNX] = &onnx_layers,
        [DIALECT_TFLITE] = &tflite_layers,
    };
    return layer_dialects[g->def.dialect];
}

const struct op_kind *op_kind_of(const struct graph *g, const struct node *n, struct map *index)
{
    static const struct op_kind other = {.role = ROLE_OTHER};
    const struct op_kind *const kinds = layer_dialect_of(g)->kinds;
    for (const struct op_kind *row = index->len ? NULL : kinds; row && row->ops; row++)
        op_index_add(index, row->ops, row);
    const struct op_kind *const found = map_get(index, map_key(n->op));
    const bool passes = node_has(n, OP_PASSES_ON) || node_has(n, OP_HAS_DEFAULT) || node_has(n, OP_TORCH_PORT);
    return found ? found : passes ? &kinds[0] : &other;
}
