/* Kernels for elementwise arithmetic and reductions. Integers are worked on in 64 bits and floats as doubles, and each
 * result is then narrowed to its type. */
#include "graph/compute/kernel.h"
#include "graph/compute/walk.h"

#include <math.h>

static bool combine(const struct kernel *k, struct number a, struct number b, struct array *out, size_t index)
{
    int64_t result;
    if (a.type == NUMBER_F32 || a.type == NUMBER_F64)
        return k->real && array_store(out, index, number_f64(k->real(a.real, number_real(b))));
    const bool fits = (a.type == NUMBER_I64 || a.integer >= 0) && (b.type == NUMBER_I64 || b.integer >= 0);
    return fits && k->integer && k->integer(a.integer, b.integer, &result) &&
           array_store(out, index, number_i64(result));
}

static bool has_real_types(const struct job *job)
{
    return dtype_is_real(job->operands[0]->dtype) && array_can_store(job->out->dtype);
}

static bool elementwise(const struct job *job)
{
    const bool is_binary = job->kernel->operands == OPERANDS_ALL;
    struct walk a;
    struct walk b = {0};
    if (!has_real_types(job) || job->operand_count != 1U + is_binary ||
        !walk_broadcast(&a, job->operands[0]->shape, job->out->shape) ||
        (is_binary && !walk_broadcast(&b, job->operands[1]->shape, job->out->shape)))
        return false;
    for (size_t i = 0; i < job->out->count; i++, walk_next(&a), walk_next(&b))
        if (array_knows(job->out, i) &&
            !combine(job->kernel, array_number(job->operands[0], a.at),
                     is_binary ? array_number(job->operands[1], b.at) : number_i64(0), job->out, i))
            return false;
    return true;
}

static bool cast(const struct job *job)
{
    bool ok = has_real_types(job) && job->operands[0]->count == job->out->count;
    for (size_t i = 0; ok && i < job->out->count; i++)
        ok = array_store(job->out, i, array_number(job->operands[0], i));
    return ok;
}

static bool reduce(const struct job *job)
{
    const struct array *const from = job->operands[0];
    const struct integers axes = in_integers(job->step, 1);
    const struct dims kept = dims_reduce(dims_of(from->shape), &axes, true);
    const bool starts_with_first = isnan(job->kernel->start);
    struct walk w;
    if (!has_real_types(job) || from->dtype != job->out->dtype || dims_product(kept) != (int64_t)job->out->count ||
        !walk_broadcast(&w, dims_view(&kept), from->shape) || (starts_with_first && !from->count))
        return false;
    for (size_t i = 0; !starts_with_first && i < job->out->count; i++)
        array_store(job->out, i, number_f64(job->kernel->start));
    /* Results are first reached in order. */
    for (size_t i = 0, reached = 0; i < from->count; i++, walk_next(&w)) {
        if (starts_with_first && w.at == reached)
            array_store(job->out, reached++, array_number(from, i));
        else if (array_knows(job->out, w.at) &&
                 !combine(job->kernel, array_number(job->out, w.at), array_number(from, i), job->out, w.at))
            return false;
    }
    return true;
}

/* Defines NAME_integer and NAME_real. */
#define INTEGER(name, holds, result)                               \
    static bool name##_integer(int64_t a, int64_t b, int64_t *out) \
    {                                                              \
        (void)b;                                                   \
        return (holds) && (*out = (result), true);                 \
    }
#define REAL(name, result)                        \
    static double name##_real(double a, double b) \
    {                                             \
        (void)b;                                  \
        return result;                            \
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
REAL(add, a + b)
REAL(subtract, a - b)
REAL(multiply, a * b)
REAL(divide, a / b)
REAL(negate, -a)
REAL(absolute, fabs(a))
REAL(square, a * a)
REAL(root, sqrt(a))
REAL(maximum, isnan(a) || a > b ? a : b)
REAL(minimum, isnan(a) || a < b ? a : b)
REAL(floor, floor(a))
REAL(ceiling, ceil(a))
REAL(round, nearbyint(a))
BOTH(equal, a == b)
BOTH(unequal, a != b)
BOTH(less, a < b)
BOTH(at_most, a <= b)
BOTH(greater, a > b)
BOTH(at_least, a >= b)

#define UNARY elementwise, OPERANDS_FIRST, UNKNOWNS_SPREAD
#define BINARY elementwise, OPERANDS_ALL, UNKNOWNS_SPREAD
#define REDUCTION reduce, OPERANDS_FIRST, UNKNOWNS_SPREAD
/* clang-format on */

const struct kernel arithmetic_kernels[] = {
    {"Cast", cast, OPERANDS_FIRST, UNKNOWNS_MOVE},
    {"Neg", UNARY, negate_integer, negate_real},
    {"Abs", UNARY, absolute_integer, absolute_real},
    {"Square", UNARY, square_integer, square_real},
    {"Sqrt", UNARY, NULL, root_real},
    {"Floor", UNARY, NULL, floor_real},
    {"Ceil", UNARY, NULL, ceiling_real},
    {"Round Rint", UNARY, NULL, round_real},
    {"LogicalNot", UNARY, not_integer},
    {"Add AddV2", BINARY, add_integer, add_real},
    {"Sub", BINARY, subtract_integer, subtract_real},
    {"Mul", BINARY, multiply_integer, multiply_real},
    {"Div RealDiv", BINARY, divide_integer, divide_real},
    {"TruncateDiv", BINARY, divide_integer},
    {"Mod TruncateMod", BINARY, remainder_integer},
    {"FloorDiv", BINARY, floor_divide_integer},
    {"FloorMod", BINARY, modulo_integer},
    {"Maximum", BINARY, maximum_integer, maximum_real},
    {"Minimum", BINARY, minimum_integer, minimum_real},
    {"Equal", BINARY, equal_integer, equal_real},
    {"NotEqual", BINARY, unequal_integer, unequal_real},
    {"Less", BINARY, less_integer, less_real},
    {"LessEqual", BINARY, at_most_integer, at_most_real},
    {"Greater", BINARY, greater_integer, greater_real},
    {"GreaterEqual", BINARY, at_least_integer, at_least_real},
    {"LogicalAnd", BINARY, and_integer},
    {"LogicalOr", BINARY, or_integer},
    /* A sum or product of floats depends on the order of its terms, so no shape is made to rest on one. */
    {"Sum", REDUCTION, add_integer, NULL, 0},
    {"Prod", REDUCTION, multiply_integer, NULL, 1},
    {"Max", REDUCTION, maximum_integer, maximum_real, NAN},
    {"Min", REDUCTION, minimum_integer, minimum_real, NAN},
    {"All", REDUCTION, and_integer, NULL, 1},
    {"Any", REDUCTION, or_integer, NULL, 0},
    {0},
};
