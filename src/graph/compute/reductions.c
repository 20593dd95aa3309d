/* Kernels that sum, scan, search or sort along axes. Floats are summed as doubles. */
#include "graph/compute/elementwise.h"

enum finish { FINISH_AS_IS, FINISH_MEAN, FINISH_ROOT, FINISH_HALF };

/* clang-format off */
REAL(sum, a + b)
REAL(sum_of_squares, a + b * b)
REAL(product, a * b)
REAL(largest, isnan(a) || a > b ? a : b)
REAL(least, isnan(a) || a < b ? a : b)
REAL(log_sum, a == b ? a + M_LN2 : largest_real(a, b) + log1p(exp(-fabs(a - b))))
/* clang-format on */

static void accumulate(const struct kernel *k, const struct array *from, struct walk w, double *totals)
{
    size_t step;
    const size_t run = walk_take_run(&w, 1, &step);
    for (size_t i = 0; i < from->count; i += run, walk_next(&w)) {
        if (k->real == sum_real && !step) {
            double total = 0;
            for (size_t j = 0; j < run; j++)
                total += real_at(from, i + j);
            totals[w.at] += total;
        } else {
            for (size_t j = 0, at = w.at; j < run; j++, at += step)
                totals[at] = k->real(totals[at], real_at(from, i + j));
        }
    }
}

static bool reduce(const struct kernel_call *call)
{
    const struct array *const from = call->operands[0];
    const enum finish finish = (enum finish)call->kernel->variant;
    if (!has_floats(from) && finish == FINISH_AS_IS)
        return run_folding_kernel(call);
    const struct integers axes = in_integers(call->step, 1);
    const struct dims kept = call->step->input_count > 1 ? dims_reduce(dims_of(from->shape), &axes, true) : SCALAR_DIMS;
    const size_t count = call->out->count;
    struct walk w;
    if (!has_numbers(from) || !array_can_store(call->out->dtype) || dims_product(kept) != (int64_t)count ||
        !walk_broadcast(&w, dims_view(&kept), from->shape))
        return false;
    double *const totals = ARENA_NEW(call->scratch, double, count);
    for (size_t i = 0; i < count; i++)
        totals[i] = call->kernel->start;
    accumulate(call->kernel, from, w, totals);
    const double divisor = finish == FINISH_MEAN ? (double)from->count / (double)count : finish == FINISH_HALF ? 2 : 1;
    for (size_t i = 0; i < count; i++)
        put_real(call->out, i, finish == FINISH_ROOT ? sqrt(totals[i]) : totals[i] / divisor);
    return true;
}

static bool lines_by_input(const struct kernel_call *call, struct lines *lines)
{
    int64_t axis;
    return has_numbers(call->operands[0]) && array_can_store(call->out->dtype) && in_integer(call->step, 1, &axis) &&
           lines_along(call->operands[0], axis, lines);
}

static bool scan(const struct kernel_call *call)
{
    const struct array *const from = call->operands[0];
    const bool is_exclusive = attr_integer(call->step->node, "exclusive", false);
    const bool is_reversed = attr_integer(call->step->node, "reverse", false);
    const bool is_real = has_floats(from);
    struct lines l;
    if (!lines_by_input(call, &l) || from->count != call->out->count || (!is_real && !call->kernel->integer))
        return false;
    for (size_t line = 0; line < l.count; line++) {
        struct number total = is_real ? number_f64(call->kernel->start) : number_i64((int64_t)call->kernel->start);
        for (size_t i = 0, start = line_start(l, line); i < l.length; i++) {
            const size_t at = start + (is_reversed ? l.length - 1 - i : i) * l.step;
            const struct number before = total;
            if (is_real)
                total.real = call->kernel->real(total.real, real_at(from, at));
            else
                call->kernel->integer(total.integer, array_number(from, at).integer, &total.integer);
            array_store(call->out, at, is_exclusive ? before : total);
        }
    }
    return true;
}

/* `start` is 1 for the largest and -1 for the least. The first of equals wins, and a NaN never does. */
static bool find_extreme(const struct kernel_call *call)
{
    struct lines l;
    if (!lines_by_input(call, &l) || l.count != call->out->count)
        return false;
    for (size_t line = 0; line < l.count; line++) {
        double best = -INFINITY;
        size_t found = 0;
        for (size_t i = 0, at = line_start(l, line); i < l.length; i++, at += l.step) {
            const double x = real_at(call->operands[0], at) * call->kernel->start;
            found = x > best ? i : found;
            best = x > best ? x : best;
        }
        array_store(call->out, line, number_u64(found));
    }
    return true;
}

struct ranked {
    double value;
    size_t index;
};

/* NaNs come first, so that they are not hidden. */
static int by_descending_value(const void *left, const void *right)
{
    const struct ranked *const a = left;
    const struct ranked *const b = right;
    if (!isnan(a->value) != !isnan(b->value))
        return isnan(a->value) ? -1 : 1;
    return a->value > b->value ? -1 : a->value < b->value ? 1 : ORDER(a->index, b->index);
}

static bool top_k(const struct kernel_call *call)
{
    const struct array *const from = call->operands[0];
    struct lines l;
    struct lines top;
    bool ok = has_numbers(from) && array_can_store(call->out->dtype) && lines_along(from, -1, &l) &&
              lines_along(call->out, -1, &top) && top.count == l.count;
    if (!ok || top.length > l.length)
        return ok && REFUSE(call, "it asks for %zu of %zu elements", top.length, l.length);
    struct ranked *const ranks = ARENA_NEW(call->scratch, struct ranked, l.length);
    for (size_t line = 0; line < l.count; line++) {
        for (size_t i = 0; i < l.length; i++)
            ranks[i] = (struct ranked){real_at(from, line * l.length + i), i};
        qsort(ranks, l.length, sizeof *ranks, by_descending_value);
        for (size_t i = 0; ok && i < top.length; i++)
            ok = array_store(call->out, line * top.length + i,
                             call->index ? number_u64(ranks[i].index)
                                         : array_number(from, line * l.length + ranks[i].index));
    }
    return ok;
}

static double sorting_work(const struct step *s)
{
    const double count = least_count(in_fact(s, 0)->shape);
    return count * log2(count + 1) * 4 * WORK_PER_ELEMENT;
}

/* The result is false for a row that has a prediction that is not finite. */
static bool in_top_k(const struct kernel_call *call)
{
    const struct array *const from = call->operands[0];
    int64_t k = attr_integer(call->step->node, "k", 0);
    struct lines l;
    if (!has_numbers(from) || call->out->dtype != DTYPE_BOOL || !lines_along(from, -1, &l) ||
        l.count != call->out->count || (call->step->input_count > 2 && !in_integer(call->step, 2, &k)))
        return false;
    for (size_t line = 0; line < l.count; line++) {
        int64_t target;
        if (!array_integer(in_fact(call->step, 1)->value, line, &target))
            return false;
        bool is_valid = target >= 0 && (size_t)target < l.length;
        int64_t better = 0;
        for (size_t i = 0; is_valid && i < l.length; i++) {
            const double x = real_at(from, line * l.length + i);
            is_valid = isfinite(x);
            better += x > real_at(from, line * l.length + (size_t)target);
        }
        call->out->data[line] = is_valid && better < k;
    }
    return true;
}

/* Rows with a negative segment are dropped. */
static bool sum_segments(const struct kernel_call *call)
{
    const struct array *const from = call->operands[0];
    const struct array *const segments = in_fact(call->step, 1)->value;
    struct lines l;
    if (!has_numbers(from) || !segments || !array_can_store(call->out->dtype) || !lines_along(call->out, 0, &l) ||
        from->count / l.step != segments->count)
        return false;
    for (size_t row = 0; row < segments->count; row++) {
        int64_t segment;
        if (!array_integer(segments, row, &segment) || segment >= (int64_t)l.length)
            return REFUSE(call, "a segment is not in [0, %zu)", l.length);
        for (size_t i = 0, at = (size_t)segment * l.step; segment >= 0 && i < l.step; i++, at++)
            put_real(call->out, at, real_at(call->out, at) + real_at(from, row * l.step + i));
    }
    return true;
}

/* clang-format off */
INTEGER(sum, true, (int64_t)((uint64_t)a + (uint64_t)b))
INTEGER(product, true, (int64_t)((uint64_t)a * (uint64_t)b))
/* clang-format on */

const struct kernel reduction_kernels[] = {
    {"Sum", reduce, .real = sum_real},
    {"Mean", reduce, .real = sum_real, .variant = FINISH_MEAN},
    {"Prod", reduce, .real = product_real, .start = 1},
    {"Max", reduce, .real = largest_real, .start = -INFINITY},
    {"Min", reduce, .real = least_real, .start = INFINITY},
    {"EuclideanNorm", reduce, .real = sum_of_squares_real, .variant = FINISH_ROOT},
    {"L2Loss", reduce, .real = sum_of_squares_real, .variant = FINISH_HALF},
    {"Cumsum", scan, .integer = sum_integer, .real = sum_real},
    {"Cumprod", scan, .integer = product_integer, .real = product_real, .start = 1},
    {"CumulativeLogsumexp", scan, .real = log_sum_real, .start = -INFINITY},
    {"ArgMax", find_extreme, .start = 1},
    {"ArgMin", find_extreme, .start = -1},
    {"TopK TopKV2", top_k, .work = sorting_work},
    {"InTopK InTopKV2", in_top_k},
    {"UnsortedSegmentSum", sum_segments, .widens = true},
    {0},
};
