/* Kernels for activations and the other elementwise functions that shape inference does not need. */
#include "graph/compute/elementwise.h"
#include "graph/shapes/tf_network.h"

#define SELU_SCALE 1.0507009873554805
#define SELU_ALPHA 1.6732632423543772

/* Unlike lgamma, it writes no global. */
static double log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

static bool power_integer(int64_t a, int64_t b, int64_t *out)
{
    uint64_t result = 1;
    for (uint64_t base = (uint64_t)a, left = (uint64_t)b; left; left >>= 1U, base *= base)
        result *= left & 1U ? base : 1;
    *out = (int64_t)result;
    return b >= 0;
}

/* Comparisons are written so that a NaN fails them and is passed on. */
/* clang-format off */
FLOAT(relu, a < 0 ? 0 : a)
FLOAT(relu6, isless(a, 0) ? 0 : isgreater(a, 6) ? 6 : a)
FLOAT(leaky_relu, a > 0 ? a : a * b)
FLOAT(elu, a < 0 ? MATH(expm1)(a) : a)
FLOAT(selu, SELU_SCALE * (a < 0 ? SELU_ALPHA * MATH(expm1)(a) : a))
FLOAT(sigmoid, 1 / (1 + MATH(exp)(-a)))
FLOAT(softplus, (a > 0 ? a : 0) + MATH(log1p)(MATH(exp)(-MATH(fabs)(a))))
FLOAT(softsign, a / (1 + MATH(fabs)(a)))
FLOAT(tanh, MATH(tanh)(a))
FLOAT(erf, MATH(erf)(a))
FLOAT(erfc, MATH(erfc)(a))
FLOAT(exp, MATH(exp)(a))
FLOAT(log, MATH(log)(a))
FLOAT(reciprocal, 1 / a)
FLOAT(reciprocal_root, 1 / MATH(sqrt)(a))
FLOAT(power, MATH(pow)(a, b))
FLOAT(squared_difference, (a - b) * (a - b))
FLOAT(divide_or_zero, b == 0 ? 0 : a / b)
FLOAT(multiply_or_zero, b == 0 ? 0 : a * b)
FLOAT(floor_divide, MATH(floor)(a / b))
FLOAT(truncate_divide, MATH(trunc)(a / b))
FLOAT(remainder, MATH(fmod)(a, b))
FLOAT(modulo, MATH(fmod)(a, b) + (MATH(fmod)(a, b) != 0 && (a < 0) != (b < 0) ? b : 0))
REAL(x_over_y, a == 0 ? 0 : a / b)
REAL(x_log_y, a == 0 ? 0 : a * log(b))
REAL(x_log1p_y, a == 0 ? 0 : a * log1p(b))
REAL(expm1, expm1(a))
REAL(log1p, log1p(a))
REAL(log_gamma, log_gamma(a))
REAL(sin, sin(a))
REAL(cos, cos(a))
REAL(tan, tan(a))
REAL(asin, asin(a))
REAL(acos, acos(a))
REAL(atan, atan(a))
REAL(atan2, atan2(a, b))
REAL(sinh, sinh(a))
REAL(cosh, cosh(a))
REAL(asinh, asinh(a))
REAL(acosh, acosh(a))
REAL(atanh, atanh(a))
REAL(sign, a > 0 ? 1 : a < 0 ? -1 : a)
REAL(is_nan, isnan(a) != 0)
REAL(is_infinite, isinf(a) != 0)
REAL(is_finite, isfinite(a) != 0)
INTEGER(relu, true, MAX(a, 0))
INTEGER(relu6, true, CLAMP(a, 0, 6))
INTEGER(sign, true, (a > 0) - (a < 0))
INTEGER(squared_difference, !__builtin_sub_overflow(a, b, out) && !__builtin_mul_overflow(*out, *out, out), *out)
INTEGER(invert, true, ~a)
INTEGER(bits_and, true, a & b)
INTEGER(bits_or, true, a | b)
INTEGER(bits_xor, true, a ^ b)
/* clang-format on */

/* For the division ops: floats are computed here, and integers by the folding kernel. */
static bool floats_by_elements(const struct kernel_call *call)
{
    return has_floats(call->out) ? by_elements(call) : run_folding_kernel(call);
}

static bool leaky_relu(const struct kernel_call *call)
{
    struct array *const slope = array_new(DTYPE_FLOAT32, SCALAR_SHAPE, call->scratch);
    put_real(slope, 0, attr_real(call->step->node, "alpha", 0.2));
    return combine_arrays(call->kernel, call->operands[0], slope, call->out);
}

static bool add_all(const struct kernel_call *call)
{
    bool ok = convert_elements(call->out, call->operands[0]);
    for (size_t i = 1; ok && i < call->operand_count; i++)
        ok = call->operands[i]->count == call->out->count &&
             combine_arrays(kernel_named("Add"), call->out, call->operands[i], call->out);
    return ok;
}

static bool clip(const struct kernel_call *call)
{
    return call->operand_count == 3 &&
           combine_arrays(kernel_named("Minimum"), call->operands[0], call->operands[2], call->out) &&
           combine_arrays(kernel_named("Maximum"), call->out, call->operands[1], call->out);
}

static bool add_bias(const struct kernel_call *call)
{
    if (call->operand_count != 2)
        return false;
    struct array bias = *call->operands[1];
    struct dims lined_up = DIMS((int64_t)bias.count);
    while (channel_axis(call->step->node) == 1 && lined_up.has_rank && lined_up.rank + 1 < (int)call->out->shape.rank)
        lined_up = dims_append(lined_up, 1);
    bias.shape = dims_view(&lined_up);
    return combine_arrays(kernel_named("Add"), call->operands[0], &bias, call->out);
}

#define DIVISION floats_by_elements, OPERANDS_ALL, UNKNOWNS_SPREAD

const struct kernel function_kernels[] = {
    {"Relu", UNARY, relu_integer, FLOATS(relu)},
    {"Relu6", UNARY, relu6_integer, FLOATS(relu6)},
    {"LeakyRelu", leaky_relu, FLOATS(leaky_relu)},
    {"Elu", UNARY, FLOATS(elu)},
    {"Selu", UNARY, FLOATS(selu)},
    {"Sigmoid", UNARY, FLOATS(sigmoid)},
    {"Softplus", UNARY, FLOATS(softplus)},
    {"Softsign", UNARY, FLOATS(softsign)},
    {"Tanh", UNARY, FLOATS(tanh)},
    {"Erf", UNARY, FLOATS(erf)},
    {"Erfc", UNARY, FLOATS(erfc)},
    {"Exp", UNARY, FLOATS(exp)},
    {"Log", UNARY, FLOATS(log)},
    {"Reciprocal Inv", UNARY, FLOATS(reciprocal)},
    {"Rsqrt", UNARY, FLOATS(reciprocal_root)},
    {"Expm1", UNARY, NULL, expm1_real},
    {"Log1p", UNARY, NULL, log1p_real},
    {"Lgamma", UNARY, NULL, log_gamma_real},
    {"Sin", UNARY, NULL, sin_real},
    {"Cos", UNARY, NULL, cos_real},
    {"Tan", UNARY, NULL, tan_real},
    {"Asin", UNARY, NULL, asin_real},
    {"Acos", UNARY, NULL, acos_real},
    {"Atan", UNARY, NULL, atan_real},
    {"Sinh", UNARY, NULL, sinh_real},
    {"Cosh", UNARY, NULL, cosh_real},
    {"Asinh", UNARY, NULL, asinh_real},
    {"Acosh", UNARY, NULL, acosh_real},
    {"Atanh", UNARY, NULL, atanh_real},
    {"Sign", UNARY, sign_integer, sign_real},
    {"IsNan", UNARY, NULL, is_nan_real},
    {"IsInf", UNARY, NULL, is_infinite_real},
    {"IsFinite", UNARY, NULL, is_finite_real},
    {"Invert", UNARY, invert_integer},
    {"Pow", BINARY, power_integer, FLOATS(power)},
    {"SquaredDifference", BINARY, squared_difference_integer, FLOATS(squared_difference)},
    {"DivNoNan", BINARY, FLOATS(divide_or_zero)},
    {"MulNoNan", BINARY, FLOATS(multiply_or_zero)},
    {"Xdivy", BINARY, NULL, x_over_y_real},
    {"Xlogy", BINARY, NULL, x_log_y_real},
    {"Xlog1py", BINARY, NULL, x_log1p_y_real},
    {"Atan2", BINARY, NULL, atan2_real},
    {"BitwiseAnd", BINARY, bits_and_integer},
    {"BitwiseOr", BINARY, bits_or_integer},
    {"BitwiseXor", BINARY, bits_xor_integer},
    {"FloorDiv", DIVISION, FLOATS(floor_divide)},
    {"TruncateDiv", DIVISION, FLOATS(truncate_divide)},
    {"Mod TruncateMod", DIVISION, FLOATS(remainder)},
    {"FloorMod", DIVISION, FLOATS(modulo)},
    {"AddN AccumulateNV2", add_all, OPERANDS_ALL},
    {"ClipByValue", clip, OPERANDS_ALL},
    {"BiasAdd BiasAddV1", add_bias, OPERANDS_ALL},
    {0},
};
