/* Rules for ONNX's arithmetic, reductions and products. */
#include "graph/compute/kernel.h"
#include "graph/compute/walk.h"
#include "graph/shapes/onnx_rules.h"

/* A capped size, such as min(seq,512), can be broadcast with the uncapped one only if the two are equal. */
static struct dims broadcast_both(struct dims a, struct dims b)
{
    for (int i = 1; i <= MIN(a.rank, b.rank); i++) {
        int64_t *const x = &a.at[a.rank - i];
        int64_t *const y = &b.at[b.rank - i];
        *x = size_is_capped(*x, *y) ? *y : *x;
        *y = size_is_capped(*y, *x) ? *x : *y;
    }
    return dims_broadcast(a, b);
}

/* Early versions stretch the second operand to the first, from an axis of their choice. */
static bool broadcasts_one_way(const struct step *s)
{
    return attr_integer(s->node, "broadcast", 0);
}

static void broadcast(const struct step *s)
{
    struct dims d = in_dims(s, 0);
    for (size_t i = 1; i < s->input_count && !broadcasts_one_way(s); i++)
        d = broadcast_both(d, in_dims(s, i));
    give(s, 0, d);
}

static void broadcast_quantized(const struct step *s)
{
    give(s, 0, broadcast_both(in_dims(s, 0), in_dims(s, 3)));
}

/* Combines a symbolic size with a number: the result is the symbol if the number is the op's identity element. A size
 * never equals a negative number, which matters because exports compare shapes with -1. */
static void combine_with_symbol(const struct step *s, struct array *out, size_t index, const size_t at[2])
{
    const bool is_equal = node_is(s->node, "Equal");
    const bool commutes = is_equal || node_is(s->node, "Add") || node_is(s->node, "Mul");
    for (size_t side = 0; side <= commutes; side++) {
        const int64_t symbol = array_size(s->inputs[side].value, at[side]);
        int64_t number;
        const bool has_number = array_integer(s->inputs[!side].value, at[!side], &number);
        if (!size_is_symbol(symbol))
            continue;
        if (is_equal && (has_number ? number < 0 : array_size(s->inputs[!side].value, at[!side]) == symbol))
            put_size(out, index, !has_number);
        else if (!is_equal && has_number && number == s->rule->number)
            put_size(out, index, symbol);
    }
}

/* `text` is the equivalent TensorFlow op, and `number` the identity element. */
static void arithmetic(const struct step *s)
{
    broadcast(s);
    struct array *const out = s->input_count == 2 && !broadcasts_one_way(s) && s->inputs[0].value && s->inputs[1].value
                                  ? give_value(s, 0)
                                  : NULL;
    if (!out)
        return;
    const struct array *const plain = s->outputs->value = kernel_run(kernel_for_folding(name_of(s->rule->text)), s, 0);
    struct walk w[2];
    if (!plain || !plain->unknown || !walk_broadcast(&w[0], s->inputs[0].shape, out->shape) ||
        !walk_broadcast(&w[1], s->inputs[1].shape, out->shape))
        return;
    *out = *plain;
    for (size_t i = 0; i < out->count; i++, walk_next(&w[0]), walk_next(&w[1]))
        combine_with_symbol(s, out, i, (size_t[]){w[0].at, w[1].at});
    s->outputs->value = out;
}

/* With `fmod` set the result has the sign of the dividend, and otherwise that of the divisor. */
static void modulo(const struct step *s)
{
    broadcast(s);
    if (give_value(s, 0))
        s->outputs->value =
            kernel_run(kernel_for_folding(name_of(attr_integer(s->node, "fmod", 0) ? "Mod" : "FloorMod")), s, 0);
}

static void reduce(const struct step *s)
{
    const struct dims d = in_dims(s, 0);
    const bool keeps = attr_integer(s->node, "keepdims", 1);
    struct integers axes = given_integers(s, 1, "axes");
    const bool takes_all = axes.has_count && !axes.count && !attr_integer(s->node, "noop_with_empty_axes", 0);
    for (; takes_all && axes.count < d.rank; axes.count++)
        axes.at[axes.count] = axes.count;
    give(s, 0, takes_all && !keeps ? SCALAR_DIMS : dims_reduce(d, &axes, keeps));
}

/* Applied to a shape, it gives the number of elements. */
static void product(const struct step *s)
{
    reduce(s);
    const struct dims sizes = in_sizes(s, 0);
    const int64_t count = in_fact(s, 0)->value ? dims_product(sizes) : SIZE_UNKNOWN;
    struct array *const out = count != SIZE_UNKNOWN && s->node->output_count &&
                                      s->node->outputs->dtype == DTYPE_INT64 &&
                                      dims_product(dims_of(s->outputs->shape)) == 1
                                  ? give_value(s, 0)
                                  : NULL;
    if (out)
        put_size(out, 0, count);
}

static void arg_reduce(const struct step *s)
{
    const struct integers axis = {true, 1, {attr_integer(s->node, "axis", 0)}};
    give(s, 0, dims_reduce(in_dims(s, 0), &axis, attr_integer(s->node, "keepdims", 1)));
}

static void top_k(const struct step *s)
{
    const int64_t k = has_input(s, 1) ? in_size(s, 1) : size_from(attr_integer(s->node, "k", -1));
    give_rest(s, 0, dims_set(in_dims(s, 0), attr_integer(s->node, "axis", -1), k));
}

/* `number` is the input of the second operand. A vector is a matrix of one row or column, which the result lacks. */
static void matmul(const struct step *s)
{
    const struct dims a = in_dims(s, 0);
    const struct dims b = in_dims(s, (size_t)s->rule->number);
    if (attr_integer(s->node, "transBatchA", 0) || attr_integer(s->node, "transBatchB", 0))
        return;
    struct dims d =
        dims_matmul(a.rank == 1 ? dims_insert(a, 0, 1) : a, b.rank == 1 ? dims_append(b, 1) : b,
                    a.rank > 1 && attr_integer(s->node, "transA", 0), b.rank > 1 && attr_integer(s->node, "transB", 0));
    d = a.rank == 1 ? dims_remove(d, -2) : d;
    give(s, 0, b.rank == 1 ? dims_remove(d, -1) : d);
}

static void gemm(const struct step *s)
{
    const struct dims a = in_dims(s, 0);
    /* Early files rely on the first operand being flattened. */
    const struct dims rows = a.rank > 2 ? dims_unknown(2) : dims_with_rank(a, 2);
    const struct dims b = in_dims(s, (size_t)s->rule->number);
    give(s, 0,
         dims_matmul(rows, b.rank > 2 ? dims_unknown(2) : dims_with_rank(b, 2), attr_integer(s->node, "transA", 0),
                     attr_integer(s->node, "transB", 0)));
}

static void einsum(const struct step *s)
{
    enum { MOST_OPERANDS = 8 };
    struct dims operands[MOST_OPERANDS];
    const struct bytes written = attr_string(s->node, "equation");
    uint8_t equation[256];
    size_t len = 0;
    if (s->input_count > MOST_OPERANDS || written.len > sizeof equation)
        return;
    for (size_t i = 0; i < written.len; i++)
        if (written.data[i] != ' ')
            equation[len++] = written.data[i];
    for (size_t i = 0; i < s->input_count; i++)
        operands[i] = in_dims(s, i);
    give(s, 0, dims_einsum(bytes_at(equation, len), operands, s->input_count));
}

const struct rule onnx_math_rules[] = {
    {"Acos Acosh Asin Asinh Atan Atanh BitwiseNot Clip Cos Cosh CumProd CumSum Erf Exp IsInf IsNaN Log Reciprocal "
     "RegexFullMatch Sign Sin Sinh Tan",
     by_pattern, "*>*"},
    {"Abs", by_pattern, "*>*", .like = "Abs"},
    {"Neg", by_pattern, "*>*", .like = "Neg"},
    {"Sqrt", by_pattern, "*>*", .like = "Sqrt"},
    {"Floor", by_pattern, "*>*", .like = "Floor"},
    {"Ceil", by_pattern, "*>*", .like = "Ceil"},
    {"Round", by_pattern, "*>*", .like = "Round"},
    {"Not", by_pattern, "*>*", .like = "LogicalNot"},
    {"Add", arithmetic, "Add", 0},
    {"Sub", arithmetic, "Sub", 0},
    {"Mul", arithmetic, "Mul", 1},
    {"Div", arithmetic, "Div", 1},
    {"Equal", arithmetic, "Equal"},
    {"Mod", modulo},
    {"Max", broadcast, .like = "Maximum"},
    {"Min", broadcast, .like = "Minimum"},
    {"Less", broadcast, .like = "Less"},
    {"LessOrEqual", broadcast, .like = "LessEqual"},
    {"Greater", broadcast, .like = "Greater"},
    {"GreaterOrEqual", broadcast, .like = "GreaterEqual"},
    {"And", broadcast, .like = "LogicalAnd"},
    {"Or", broadcast, .like = "LogicalOr"},
    {"Where", broadcast, .like = "SelectV2"},
    {"BitShift BitwiseAnd BitwiseOr BitwiseXor Mean Pow StringConcat Sum Xor", broadcast},
    {MS "QLinearAdd " MS "QLinearMul", broadcast_quantized},
    {"ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceSum ReduceSumSquare", reduce},
    {"ReduceProd", product},
    {"ArgMax ArgMin", arg_reduce},
    {"TopK", top_k},
    {"MatMul MatMulInteger " MS "FusedMatMul " MS "DynamicQuantizeMatMul " MS "MatMulIntegerToFloat", matmul,
     .number = 1},
    {"QLinearMatMul", matmul, .number = 3},
    {MS "MatMulNBits", by_pattern, "*.>*{N}"},
    {"Gemm " MS "FusedGemm", gemm, .number = 1},
    {MS "QGemm", gemm, .number = 3},
    {"Einsum", einsum},
    {"Det", by_pattern, "*..>*"},
    {0},
};
