/* The types of the outputs of ONNX's ops, which a file need not state. */
#include "data/op_index.h"
#include "format/onnx/importer.h"

#include <pthread.h>

#define MS "com.microsoft::"
#define ML "ai.onnx.ml::"

/* `outputs` has a term for each output, and the last stands for any further ones. Of the choices in a term, which `|`
 * separates, the first that gives a type counts:
 *   0-9        that of the input
 *   @key       the type in that attribute, or that of the tensor in it
 *   <0         that of the elements of the sequence at input 0
 *   [choice    a sequence of those
 *   otherwise  a type's name */
static const struct typing {
    const char *outputs, *ops;
} typings[] = {
    {"0",
     "Abs Acos Acosh Add AffineGrid Asin Asinh Atan Atanh AveragePool BitShift BitwiseAnd BitwiseNot BitwiseOr "
     "BitwiseXor Ceil Celu CenterCropPad Clip Col2Im Compress Concat Conv ConvTranspose Cos Cosh CumProd CumSum DFT "
     "DeformConv DepthToSpace Det Div Einsum Elu Erf Exp Expand Flatten Floor Gather GatherElements GatherND Gelu "
     "Gemm GlobalAveragePool GlobalLpPool GlobalMaxPool GridSample GroupNormalization GRU HardSigmoid HardSwish "
     "Hardmax Identity InstanceNormalization LRN LSTM LeakyRelu Log LogSoftmax LpNormalization LpPool MatMul Max "
     "MaxRoiPool MaxUnpool Mean MeanVarianceNormalization Min Mish Mod Mul Neg NegativeLogLikelihoodLoss PRelu Pad "
     "Pow RNN Range Reciprocal ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin "
     "ReduceProd ReduceSum ReduceSumSquare Relu Reshape Resize ReverseSequence RoiAlign RotaryEmbedding Round STFT "
     "Scatter ScatterElements ScatterND Selu SequenceErase SequenceInsert Shrink Sigmoid Sign Sin Sinh Slice "
     "Softmax SoftmaxCrossEntropyLoss Softplus Softsign SpaceToDepth Split Sqrt Squeeze StringConcat "
     "StringNormalizer Sub Sum Swish Tan Tanh TensorScatter ThresholdedRelu Tile Transpose Trilu Unsqueeze Upsample"},
    {"0", MS "Attention " MS "BiasGelu " MS "FastGelu " MS "FusedConv " MS "FusedGemm " MS "FusedMatMul " MS "Gelu " MS
             "MatMulNBits " MS "MultiHeadAttention " MS "QLinearAdd " MS "QLinearAveragePool " MS
             "QLinearGlobalAveragePool " MS "QLinearLeakyRelu " MS "QLinearMul " MS "QLinearSigmoid " MS
             "QLinearSoftmax " MS "QuickGelu " MS "RotaryEmbedding " MS "DynamicQuantizeMatMul " ML
             "ArrayFeatureExtractor " ML "Binarizer " ML "Imputer"},
    {"1", "CastLike RMSNormalization Where " MS "QLinearConcat " MS "DequantizeLinear"},
    {"2", "OneHot"},
    {"7", "QLinearConv QLinearMatMul"},
    {"0,3", "BatchNormalization " MS "GroupQueryAttention"},
    {"0,0,2,0", "Attention"},
    {"0,int64", "MaxPool TopK Unique"},
    {"0,bool", "Dropout"},
    {"0,@stash_type|float32", "LayerNormalization"},
    {"1,", "SimplifiedLayerNormalization"},
    {"0,float32,float32,0", MS "SkipLayerNormalization " MS "SkipSimplifiedLayerNormalization"},
    {"2,int32,2", MS "EmbedLayerNormalization"},
    {"2", MS "MatMulIntegerToFloat " MS "QAttention"},
    {"0", MS "DynamicQuantizeLSTM"},
    {"8", MS "QGemm"},
    {"bool",
     "And Equal Greater GreaterOrEqual IsInf IsNaN Less LessOrEqual Not OptionalHasElement Or RegexFullMatch Xor"},
    {"int32", "ConvInteger MatMulInteger"},
    {"int64", "ArgMax ArgMin NonMaxSuppression NonZero SequenceLength Shape Size"},
    {"uint8", "ImageDecoder"},
    {"uint8,float32,uint8", "DynamicQuantizeLinear"},
    {"string,int64", "StringSplit"},
    {"float32", "TfIdfVectorizer " ML "FeatureVectorizer " ML "LinearRegressor " ML "Normalizer " ML "OneHotEncoder " ML
                "SVMRegressor " ML "Scaler " ML "TreeEnsembleRegressor"},
    {",float32", ML "LinearClassifier " ML "SVMClassifier " ML "TreeEnsembleClassifier"},
    {"variant", "Optional " ML "ZipMap"},
    {"@to", "Cast BitCast"},
    {"@value", "Constant"},
    {"@value|float32", "ConstantOfShape"},
    {"@dtype|0", "Bernoulli EyeLike RandomNormalLike RandomUniformLike"},
    {"@dtype|float32", "RandomNormal RandomUniform"},
    {"@dtype|int32", "Multinomial"},
    {"@output_datatype|float32", "BlackmanWindow HammingWindow HannWindow MelWeightMatrix"},
    {"@output_dtype|2|uint8", "QuantizeLinear " MS "QuantizeLinear"},
    {"@output_dtype|1", "DequantizeLinear"},
    {"<0", "ConcatFromSequence SequenceAt"},
    {"[0", "SequenceConstruct SplitToSequence"},
    {"[@dtype|[float32", "SequenceEmpty"},
};

/* A character for each input: w for a weight, - for what only sets the op up, and . for what could be either. */
static const struct intake {
    const char *slots, *ops;
} intakes[] = {
    {".--", "QuantizeLinear " MS "QuantizeLinear"},
    {"w--", "DequantizeLinear " MS "DequantizeLinear"},
    {".--w----w", "QLinearConv QLinearMatMul"},
    {".--w----", MS "QLinearAdd " MS "QLinearMul"},
    {".--w--w--", MS "QGemm"},
    {".w--", "ConvInteger MatMulInteger " MS "DynamicQuantizeMatMul"},
    {".w----", MS "MatMulIntegerToFloat"},
    {".w---", MS "MatMulNBits"},
    {".ww.....----", MS "DynamicQuantizeLSTM"},
    {".--", "Resize Upsample Clip Pad"},
};

static struct map typing_of, intake_of;

static void index_tables(void)
{
    for (size_t i = 0; i < COUNT_OF(typings); i++)
        op_index_add(&typing_of, typings[i].ops, &typings[i]);
    for (size_t i = 0; i < COUNT_OF(intakes); i++)
        op_index_add(&intake_of, intakes[i].ops, &intakes[i]);
}

static const void *row_for(const struct map *index, const struct name *op)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_tables);
    return map_get(index, map_key(op));
}

/* False if the input or the attribute is absent. */
static bool choose(const struct node_def *n, const struct value_type *inputs, const char *choice,
                   struct value_type *out)
{
    if (*choice == '[' || *choice == '<') {
        const bool is_there = choose(n, inputs, choice + 1, out);
        *out = *choice == '<' ? (struct value_type){out->element}
                              : (struct value_type){dtype_from_name("variant"), out->dtype};
        return is_there;
    }
    if (is_digit(*choice)) {
        const uint32_t slot = (uint32_t)(*choice - '0');
        const bool is_there = slot < n->input_count && n->inputs[slot].written.len;
        *out = is_there ? inputs[slot] : (struct value_type){0};
        return is_there;
    }
    const struct attr *const attr = *choice == '@' ? attr_find(n->attrs, choice + 1) : NULL;
    *out = (struct value_type){!attr                       ? dtype_from_name(choice)
                               : attr->kind == ATTR_TYPE   ? attr->items->type
                               : attr->kind == ATTR_TENSOR ? attr->items->tensor->dtype
                                                           : DTYPE_UNKNOWN};
    /* The number 0 says that no type is chosen. */
    return *choice != '@' || (attr && (attr->kind != ATTR_INT || attr->items->integer));
}

struct value_type onnx_output_type(const struct node_def *n, const struct value_type *inputs, size_t index)
{
    enum { FIRST_WITH_BOOL_MASK = 10 };
    const struct typing *const typing = row_for(&typing_of, n->op);
    const bool has_old_mask = name_is(n->op, "Dropout") && n->op_version && n->op_version < FIRST_WITH_BOOL_MASK;
    struct bytes terms = bytes_of(has_old_mask ? "0" : typing ? typing->outputs : "");
    for (size_t i = 0; i < index && memchr(terms.data, ',', terms.len); i++)
        bytes_cut(&terms, ',');
    struct value_type type = {0};
    for (struct bytes choices = bytes_cut(&terms, ','); choices.len;) {
        const struct bytes choice = bytes_cut(&choices, '|');
        char text[32] = {0};
        memcpy(text, choice.data, MIN(choice.len, sizeof text - 1));
        if (choose(n, inputs, text, &type))
            break;
    }
    return type;
}

bool onnx_takes_weight(const struct name *op, size_t slot, bool otherwise)
{
    const struct intake *const intake = row_for(&intake_of, op);
    return intake && slot < strlen(intake->slots) && intake->slots[slot] != '.' ? intake->slots[slot] == 'w'
                                                                                : otherwise;
}
