/* Kernels for elementwise arithmetic and reductions. Integers are worked on in 64 bits and floats as doubles, and each
 * result is then narrowed to its type. */
#include "graph/compute/elementwise.h"

static bool combine(const struct kernel *k, struct number a, struct number b, struct array *out, size_t index)
{
    int64_t result;
    if (a.type == NUMBER_F32 || a.type == NUMBER_F64)
        return k->real && array_store(out, index, number_f64(k->real(a.real, number_real(b))));
    const bool fits = (a.type == NUMBER_I64 || a.integer >= 0) && (b.type == NUMBER_I64 || b.integer >= 0);
    return fits && k->integer && k->integer(a.integer, b.integer, &result) &&
           array_store(out, index, number_i64(result));
}

static bool has_real_types(const struct kernel_call *call)
{
    return dtype_is_real(call->operands[0]->dtype) && array_can_store(call->out->dtype);
}

bool combine_arrays(const struct kernel *k, const struct array *a, const struct array *b, struct array *out)
{
    struct walk w[2];
    size_t step[2];
    const struct array *const second = b ? b : a;
    if (!dtype_is_real(a->dtype) || !array_can_store(out->dtype) || !walk_broadcast(&w[0], a->shape, out->shape) ||
        !walk_broadcast(&w[1], second->shape, out->shape))
        return false;
    const bool is_fast = k->floats && a->dtype == DTYPE_FLOAT32 && second->dtype == a->dtype && out->dtype == a->dtype;
    const size_t run = walk_take_run(w, 2, step);
    for (size_t i = 0; i < out->count; i += run, walk_next(&w[0]), walk_next(&w[1])) {
        if (is_fast)
            k->floats(floats_of(out) + i, floats_of(a) + w[0].at, step[0], floats_of(second) + w[1].at, step[1], run);
        for (size_t j = 0; !is_fast && j < run; j++)
            if (array_knows(out, i + j) &&
                !combine(k, array_number(a, w[0].at + j * step[0]),
                         b ? array_number(b, w[1].at + j * step[1]) : number_i64(0), out, i + j))
                return false;
    }
    return true;
}

bool by_elements(const struct kernel_call *call)
{
    const bool is_binary = call->kernel->operands == OPERANDS_ALL;
    return call->operand_count == 1U + is_binary &&
           (combine_arrays(call->kernel, call->operands[0], is_binary ? call->operands[1] : NULL, call->out) ||
            REFUSE(call, "it has no result for these %s elements", dtype_name(call->operands[0]->dtype)));
}

static bool cast(const struct kernel_call *call)
{
    return convert_elements(call->out, call->operands[0]) ||
           REFUSE(call, "an element has no value as %s", dtype_name(call->out->dtype));
}

static bool reduce(const struct kernel_call *call)
{
    const struct array *const from = call->operands[0];
    const struct integers axes = in_integers(call->step, 1);
    const struct dims kept = dims_reduce(dims_of(from->shape), &axes, true);
    const bool starts_with_first = isnan(call->kernel->start);
    struct walk w;
    if (!has_real_types(call) || from->dtype != call->out->dtype || dims_product(kept) != (int64_t)call->out->count ||
        !walk_broadcast(&w, dims_view(&kept), from->shape) || (starts_with_first && !from->count))
        return false;
    for (size_t i = 0; !starts_with_first && i < call->out->count; i++)
        array_store(call->out, i, number_f64(call->kernel->start));
    /* Output elements are first visited in order, so w.at == reached identifies a first visit. */
    for (size_t i = 0, reached = 0; i < from->count; i++, walk_next(&w)) {
        if (starts_with_first && w.at == reached)
            array_store(call->out, reached++, array_number(from, i));
        else if (array_knows(call->out, w.at) &&
                 !combine(call->kernel, array_number(call->out, w.at), array_number(from, i), call->out, w.at))
            return false;
    }
    return true;
}

#define BOTH(name, result) INTEGER(name, true, result) REAL(name, result)
#define DIVIDES (b && (b != -1 || a != INT64_MIN))
#define ROUNDS_UP (a % b && (a < 0) != (b < 0))

/* clang-format off */
INTEGER(add, !__builtin_add_overflow(a, b, out), *out)
INTEGER(subtract, !__builtin_sub_overflow(a, b, out), *out)
INTEGER(multiply, !__builtin_mul_overflow(a, b, out), *out)
INTEGER(divide, DIVIDES, a / b)
INTEGER(remainder, DIVIDES, a % b)
INTEGER(floor_divide, DIVIDES, a / b - ROUNDS_UP)
INTEGER(modulo, DIVIDES, a % b + (ROUNDS_UP ? b : 0))
INTEGER(negate, a != INT64_MIN, -a)
INTEGER(absolute, a != INT64_MIN, a < 0 ? -a : a)
INTEGER(square, !__builtin_mul_overflow(a, a, out), *out)
INTEGER(maximum, true, MAX(a, b))
INTEGER(minimum, true, MIN(a, b))
INTEGER(and, true, a && b)
INTEGER(or, true, a || b)
INTEGER(not, true, !a)
FLOAT(add, a + b)
FLOAT(subtract, a - b)
FLOAT(multiply, a * b)
FLOAT(divide, a / b)
FLOAT(negate, -a)
FLOAT(absolute, MATH(fabs)(a))
FLOAT(square, a * a)
FLOAT(root, MATH(sqrt)(a))
FLOAT(maximum, isnan(a) || a > b ? a : b)
FLOAT(minimum, isnan(a) || a < b ? a : b)
REAL(floor, floor(a))
REAL(ceiling, ceil(a))
REAL(round, nearbyint(a))
BOTH(equal, a == b)
BOTH(unequal, a != b)
BOTH(less, a < b)
BOTH(at_most, a <= b)
BOTH(greater, a > b)
BOTH(at_least, a >= b)

#define REDUCTION reduce, OPERANDS_FIRST, UNKNOWNS_SPREAD
/* clang-format on */

const struct kernel arithmetic_kernels[] = {
    {"Cast", cast, OPERANDS_FIRST, UNKNOWNS_MOVE},
    {"Neg", UNARY, negate_integer, FLOATS(negate)},
    {"Abs", UNARY, absolute_integer, FLOATS(absolute)},
    {"Square", UNARY, square_integer, FLOATS(square)},
    {"Sqrt", UNARY, FLOATS(root)},
    {"Floor", UNARY, NULL, floor_real},
    {"Ceil", UNARY, NULL, ceiling_real},
    {"Round Rint", UNARY, NULL, round_real},
    {"LogicalNot", UNARY, not_integer},
    {"Add AddV2", BINARY, add_integer, FLOATS(add)},
    {"Sub", BINARY, subtract_integer, FLOATS(subtract)},
    {"Mul", BINARY, multiply_integer, FLOATS(multiply)},
    {"Div RealDiv", BINARY, divide_integer, FLOATS(divide)},
    {"TruncateDiv", BINARY, divide_integer},
    {"Mod TruncateMod", BINARY, remainder_integer},
    {"FloorDiv", BINARY, floor_divide_integer},
    {"FloorMod", BINARY, modulo_integer},
    {"Maximum", BINARY, maximum_integer, FLOATS(maximum)},
    {"Minimum", BINARY, minimum_integer, FLOATS(minimum)},
    {"Equal", BINARY, equal_integer, equal_real},
    {"NotEqual", BINARY, unequal_integer, unequal_real},
    {"Less", BINARY, less_integer, less_real},
    {"LessEqual", BINARY, at_most_integer, at_most_real},
    {"Greater", BINARY, greater_integer, greater_real},
    {"GreaterEqual", BINARY, at_least_integer, at_least_real},
    {"LogicalAnd", BINARY, and_integer},
    {"LogicalOr", BINARY, or_integer},
    /* Integers only: a float sum or product depends on the order of its terms, so shapes must not depend on one. */
    {"Sum", REDUCTION, add_integer, NULL, 0},
    {"Prod", REDUCTION, multiply_integer, NULL, 1},
    {"Max", REDUCTION, maximum_integer, maximum_real, NAN},
    {"Min", REDUCTION, minimum_integer, minimum_real, NAN},
    {"All", REDUCTION, and_integer, NULL, 1},
    {"Any", REDUCTION, or_integer, NULL, 0},
    {0},
};
