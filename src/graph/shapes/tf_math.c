/* Rules for TensorFlow's arithmetic, reductions, matrices, random numbers and optimizers. */
#include "graph/shapes/rule.h"

#include <math.h>

static void broadcast(const struct step *s)
{
    struct dims d = in_dims(s, 0);
    for (size_t i = 1; i < s->input_count; i++)
        d = dims_broadcast(d, in_dims(s, i));
    give(s, 0, d);
}

/* With incompatible_shape_error off, these give a single boolean for operands that do not broadcast. */
static void equality(const struct step *s)
{
    const struct fact *const a = in_fact(s, 0);
    const struct fact *const b = in_fact(s, 1);
    if (attr_integer(s->node, "incompatible_shape_error", true) || !a->shape.rank || !b->shape.rank ||
        shape_equal(a->shape, b->shape) || (dims_product(in_dims(s, 0)) >= 0 && dims_product(in_dims(s, 1)) >= 0))
        broadcast(s);
}

/* The gradients of lists are added too, and the flows of TensorArrays. */
static void add_all(const struct step *s)
{
    struct dims d = NO_DIMS;
    struct fact sum = {.contents = in_fact(s, 0)->contents};
    for (size_t i = 0; i < s->input_count; i++) {
        d = dims_both(d, in_dims(s, i));
        sum = fact_either(&sum, &s->inputs[i], s->arena);
    }
    if (s->node->output_count)
        s->outputs->contents = sum.contents;
    give(s, 0, d);
}

static void reduce(const struct step *s)
{
    const struct integers axes = in_integers(s, 1);
    give(s, 0, dims_reduce(in_dims(s, 0), &axes, attr_integer(s->node, "keep_dims", false)));
}

/* `number` is set for plain matrices. */
static void matmul(const struct step *s)
{
    const bool is_plain = s->rule->number;
    const struct dims a = is_plain ? dims_with_rank(in_dims(s, 0), 2) : in_dims(s, 0);
    const struct dims b = is_plain ? dims_with_rank(in_dims(s, 1), 2) : in_dims(s, 1);
    give(s, 0,
         dims_matmul(a, b, attr_integer(s->node, is_plain ? "transpose_a" : "adj_x", false),
                     attr_integer(s->node, is_plain ? "transpose_b" : "adj_y", false)));
    give_rest(s, 1, SCALAR_DIMS);
}

static void sparse_matmul(const struct step *s)
{
    give(s, 0,
         dims_matmul(dims_with_rank(in_sizes(s, 2), 2), dims_with_rank(in_dims(s, 3), 2),
                     attr_integer(s->node, "adjoint_a", false), attr_integer(s->node, "adjoint_b", false)));
}

static void einsum(const struct step *s)
{
    const struct dims operands[] = {in_dims(s, 0), in_dims(s, 1)};
    if (s->input_count <= COUNT_OF(operands))
        give(s, 0, dims_einsum(attr_string(s->node, "equation"), operands, s->input_count));
}

static void solve(const struct step *s)
{
    const struct dims a = in_dims(s, 0);
    const struct dims b = in_dims(s, 1);
    give(s, 0,
         dims_chain(dims_broadcast(dims_before(a, -2), dims_before(b, -2)), DIMS(dims_size(a, -1), dims_size(b, -1))));
}

/* Qr, or with `number` set Svd, whose first output is the singular values. */
static void factorize(const struct step *s)
{
    const struct dims d = in_dims(s, 0);
    const struct dims batch = dims_before(d, -2);
    const int64_t rows = dims_size(d, -2);
    const int64_t columns = dims_size(d, -1);
    const int64_t least = rows < 0 || columns < 0 ? size_either(rows, columns) : MIN(rows, columns);
    const bool is_full = attr_integer(s->node, "full_matrices", false);
    const struct dims left = dims_chain(batch, DIMS(rows, is_full ? rows : least));
    if (!s->rule->number) {
        give(s, 0, left);
        give(s, 1, dims_chain(batch, DIMS(is_full ? rows : least, columns)));
        return;
    }
    give(s, 0, dims_append(batch, least));
    if (attr_integer(s->node, "compute_uv", true)) {
        give(s, 1, left);
        give(s, 2, dims_chain(batch, DIMS(columns, is_full ? columns : least)));
    }
}

/* Near a whole number of steps, the count depends on the precision and on TensorFlow's formula, which has changed. */
static int64_t real_steps(double begin, double end, double stride, bool is_float32)
{
    const double steps = is_float32 ? (double)((float)(end - begin) / (float)stride) : (end - begin) / stride;
    const double other =
        is_float32 ? (double)((float)(end / stride) - (float)(begin / stride)) : end / stride - begin / stride;
    return steps >= 0 && steps < 0x1p24 && ceil(steps) == ceil(other) ? (int64_t)ceil(steps) : SIZE_UNKNOWN;
}

static void range(const struct step *s)
{
    int64_t length = in_range_length(s);
    double reals[3];
    size_t known = 0;
    for (const struct array *a; known < COUNT_OF(reals) && (a = in_fact(s, known)->value); known++) {
        if (a->count != 1 || a->unknown || (a->dtype != DTYPE_FLOAT32 && a->dtype != DTYPE_FLOAT64))
            break;
        reals[known] = array_number(a, 0).real;
    }
    if (known == COUNT_OF(reals) && reals[2] != 0)
        length = real_steps(reals[0], reals[1], reals[2], in_fact(s, 0)->value->dtype == DTYPE_FLOAT32);
    give(s, 0, DIMS(length));
}

static void unsorted_segments(const struct step *s)
{
    const struct dims ids = in_dims(s, 1);
    if (ids.has_rank)
        give(s, 0, dims_insert(dims_from(in_dims(s, 0), ids.rank), 0, in_size(s, 2)));
}

/* The innermost axes take the lengths in input 1. With `number` set, only half of the last is kept. */
static void real_fft(const struct step *s)
{
    struct dims lengths = in_sizes(s, 1);
    const int64_t last = dims_size(lengths, -1);
    if (s->rule->number)
        lengths = dims_set(lengths, -1, last > 0 ? last / 2 + 1 : SIZE_UNKNOWN);
    if (lengths.rank)
        give(s, 0, dims_chain(dims_before(in_dims(s, 0), -lengths.rank), lengths));
}

const struct rule tf_math_rules[] = {
    {"Abs Acos Acosh Angle Asin Asinh Atan Atanh BesselI0 BesselI0e BesselI1 BesselI1e Bucketize Cast Ceil "
     "CheckNumerics CheckNumericsV2 ClipByValue ComplexAbs Conj Cos Cosh Cumprod Cumsum CumulativeLogsumexp Digamma "
     "Erf Erfc Erfinv Exp Expm1 Floor Imag Inv Invert IsFinite IsInf IsNan Lgamma Log Log1p LogicalNot Ndtri Neg "
     "PopulationCount Real Reciprocal Rint Round Rsqrt Sigmoid Sign Sin Sinh Sqrt Square Tan Tanh FFT FFT2D FFT3D IFFT "
     "IFFT2D IFFT3D Cholesky MatrixInverse MatrixSquareRoot MatrixBandPart MatrixSetDiag MatrixSetDiagV2 "
     "MatrixSetDiagV3 RandomShuffle StatelessShuffle CollectiveReduce CollectiveReduceV2 CrossReplicaSum NcclAllReduce",
     by_pattern, "*>*"},
    {"InvGrad ReciprocalGrad RsqrtGrad SigmoidGrad SqrtGrad TanhGrad Cross ApproximateEqual", by_pattern, "*,*>*"},
    {"Add AddV2 Atan2 Betainc BitwiseAnd BitwiseOr BitwiseXor Complex Div DivNoNan FloorDiv FloorMod Greater "
     "GreaterEqual Igamma Igammac LeftShift Less LessEqual LogicalAnd LogicalOr Maximum Minimum Mod Mul MulNoNan "
     "NextAfter Polygamma Pow RealDiv RightShift SelectV2 SquaredDifference Sub TruncateDiv TruncateMod Xdivy Xlog1py "
     "Xlogy Zeta IgammaGradA RandomGammaGrad",
     broadcast},
    {"Equal NotEqual", equality},
    {"Select", by_pattern, "_,*,*>*"},
    {"AddN AccumulateNV2", add_all},
    {"All Any ArgMax ArgMin EuclideanNorm Max Mean Min Prod ReduceJoin Sum", reduce},
    {"Range", range},
    {"LinSpace", by_pattern, "_,_,=n>n"},
    {"SegmentMax SegmentMean SegmentMin SegmentProd SegmentSum SparseSegmentMean SparseSegmentSqrtN SparseSegmentSum",
     by_pattern, ".*>.*"},
    {"SegmentMaxV2 SegmentMinV2 SegmentProdV2 SegmentSumV2", by_pattern, ".*,_,=n>n*"},
    {"SparseSegmentMeanWithNumSegments SparseSegmentSqrtNWithNumSegments SparseSegmentSumWithNumSegments "
     "SparseSegmentMeanGrad SparseSegmentSqrtNGrad SparseSegmentSumGrad",
     by_pattern, ".*,_,_,=n>n*"},
    {"SparseSegmentMeanGradV2 SparseSegmentSqrtNGradV2 SparseSegmentSumGradV2", by_pattern, ".*>.*,."},
    {"UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd UnsortedSegmentSum", unsorted_segments},
    {"Bincount", by_pattern, "_,=n>n"},
    {"DenseBincount", by_pattern, "*.,=n>*n"},
    {"HistogramFixedWidth", by_pattern, "_,_,=n>n"},
    {"LowerBound UpperBound", by_pattern, "_,*>*"},
    {"RFFT RFFT2D RFFT3D", real_fft, .number = true},
    {"IRFFT IRFFT2D IRFFT3D", real_fft},

    {"MatMul SparseMatMul QuantizedMatMul _FusedMatMul", matmul, .number = true},
    {"BatchMatMul BatchMatMulV2 BatchMatMulV3", matmul},
    {"SparseTensorDenseMatMul", sparse_matmul},
    {"Einsum XlaEinsum", einsum},
    {"MatrixSolve MatrixSolveLs MatrixTriangularSolve", solve},
    {"MatrixDeterminant LogMatrixDeterminant", by_pattern, "*..>*"},
    {"Qr", factorize},
    {"Svd", factorize, .number = true},

    {"RandomUniform RandomUniformInt RandomStandardNormal TruncatedNormal ParameterizedTruncatedNormal "
     "StatelessRandomUniform StatelessRandomUniformV2 StatelessRandomUniformInt StatelessRandomUniformIntV2 "
     "StatelessRandomUniformFullInt StatelessRandomUniformFullIntV2 StatelessRandomNormal StatelessRandomNormalV2 "
     "StatelessTruncatedNormal StatelessTruncatedNormalV2 StatelessRandomGammaV2 StatelessRandomGammaV3 "
     "StatelessRandomPoisson StatelessRandomBinomial",
     by_pattern, "=*>*"},
    {"StatefulStandardNormalV2 StatefulTruncatedNormal StatefulUniform StatefulUniformInt StatefulUniformFullInt",
     by_pattern, "_,_,=*>*"},
    {"RandomGamma RandomPoisson RandomPoissonV2", by_pattern, "=*,+>*+"},
    {"Multinomial StatelessMultinomial", by_pattern, "b.,=n>bn"},
    {"StatelessRandomGetKeyCounter StatelessRandomGetKeyCounterAlg", by_pattern, ">1,2,"},
    {"StatelessRandomGetAlg", by_pattern, ">"},
    {"RngReadAndSkip", by_pattern, ">3"},
    {"LogUniformCandidateSampler UniformCandidateSampler LearnedUnigramCandidateSampler FixedUnigramCandidateSampler",
     by_pattern, "b.>{num_sampled},b{num_true},{num_sampled}"},
    {"ComputeAccidentalHits", by_pattern, ">."},

    {"ApplyAdaMax ApplyAdadelta ApplyAdagrad ApplyAdagradDA ApplyAdagradV2 ApplyAdam ApplyAddSign ApplyCenteredRMSProp "
     "ApplyFtrl ApplyFtrlV2 ApplyGradientDescent ApplyMomentum ApplyPowerSign ApplyProximalAdagrad "
     "ApplyProximalGradientDescent ApplyRMSProp SparseApplyAdadelta SparseApplyAdagrad SparseApplyAdagradDA "
     "SparseApplyAdagradV2 SparseApplyCenteredRMSProp SparseApplyFtrl SparseApplyFtrlV2 SparseApplyMomentum "
     "SparseApplyProximalAdagrad SparseApplyProximalGradientDescent SparseApplyRMSProp ScatterAdd ScatterDiv "
     "ScatterMax ScatterMin ScatterMul ScatterSub ScatterUpdate ScatterNdAdd ScatterNdSub ScatterNdUpdate",
     by_pattern, "*>*"},
    {"AssignAdd AssignSub", by_pattern, "*,*>*"},
    {0},
};
