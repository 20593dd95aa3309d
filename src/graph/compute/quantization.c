/* Kernels for quantized weights, and for fake quantization in training. They work in floats, since a value near the
 * edge of a step must fall on the same side of it as in TensorFlow. */
#include "graph/compute/elements.h"

#include <math.h>

struct interval {
    float low, high;
};

/* Maps each element, given the codes there are and the reals that they span. */
typedef float level_function(float x, struct interval codes, struct interval reals);

static float from_combined(float code, struct interval codes, struct interval reals)
{
    return (code - codes.low) * ((reals.high - reals.low) / (codes.high - codes.low)) + reals.low;
}

/* The range is moved so that zero has a code. */
static float from_min_first(float code, struct interval codes, struct interval reals)
{
    const float step = (reals.high - reals.low) / (codes.high - codes.low);
    const float low = step == 0 ? reals.low : roundf(reals.low / step) * step;
    return low - codes.low * step + code * step;
}

static float from_scaled(float code, struct interval codes, struct interval reals)
{
    return code * (codes.low == 0 ? reals.high / codes.high : fmaxf(reals.low / codes.low, reals.high / codes.high));
}

static float fake_level(float x, struct interval codes, struct interval reals)
{
    if (reals.low == 0 && reals.high == 0)
        return 0;
    const float step = (reals.high - reals.low) / (codes.high - codes.low);
    const float per_unit = (codes.high - codes.low) / (reals.high - reals.low);
    const float zero = roundf(CLAMP(codes.low - reals.low / step, codes.low, codes.high));
    const float low = (codes.low - zero) * step;
    const float high = (codes.high - zero) * step;
    const float clamped = x < low ? low : x > high ? high : x;
    return floorf((clamped - low) * per_unit - floorf(0.5F - low * per_unit) + 0.5F) * step;
}

/* The range is in inputs 1 and 2, with a pair for each place along the axis or one for all, or else in attributes. */
static bool map_levels(const struct kernel_call *call, level_function *function, struct interval codes, int64_t axis)
{
    const struct array *const from = call->operands[0];
    const struct array *const low = in_fact(call->step, 1)->value;
    struct interval reals = {(float)attr_real(call->step->node, "min", -6),
                             (float)attr_real(call->step->node, "max", 6)};
    struct lines l = {.length = 1, .step = 1};
    if (!has_numbers(from) || !has_floats(call->out) || from->count != call->out->count ||
        (low && low->count != 1 && !lines_along(from, axis, &l)))
        return false;
    const struct array *const high = in_numbers(call, 2, l.length);
    if (call->step->input_count > 1 && (!high || !in_numbers(call, 1, l.length)))
        return false;
    for (size_t i = 0; i < from->count; i++) {
        const size_t at = l.length == 1 ? 0 : i / l.step % l.length;
        if (low && high)
            reals = (struct interval){(float)real_at(low, at), (float)real_at(high, at)};
        put_real(call->out, i, function((float)real_at(from, i), codes, reals));
    }
    return true;
}

static bool dequantize(const struct kernel_call *call)
{
    const struct node *const n = call->step->node;
    const struct dtype_info *const type = dtype_info(call->operands[0]->dtype);
    const struct bytes mode = attr_string(n, "mode");
    const float count = ldexpf(1, 8 * type->size);
    struct interval codes = {type->class == CLASS_SIGNED ? -count / 2 : 0};
    codes.high = codes.low + count - 1;
    if (bytes_is(mode, "SCALED") && codes.low != 0 && attr_integer(n, "narrow_range", false))
        codes.low++;
    return map_levels(call,
                      bytes_is(mode, "SCALED")      ? from_scaled
                      : bytes_is(mode, "MIN_FIRST") ? from_min_first
                                                    : from_combined,
                      codes, attr_integer(n, "axis", -1));
}

static bool fake_quantize(const struct kernel_call *call)
{
    const int64_t bits = attr_integer(call->step->node, "num_bits", 8);
    const bool is_narrow = attr_integer(call->step->node, "narrow_range", false);
    return bits >= 2 && bits <= 16 &&
           map_levels(call, fake_level, (struct interval){is_narrow, ldexpf(1, (int)bits) - 1}, -1);
}

const struct kernel quantization_kernels[] = {
    {"Dequantize", dequantize},
    {"FakeQuantWithMinMaxArgs FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel", fake_quantize},
    {0},
};
