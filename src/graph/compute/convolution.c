/* Kernels for convolutions and pools. */
#include "graph/compute/elements.h"
#include "graph/compute/product.h"
#include "graph/compute/sliding.h"

#include <math.h>

/* A transposed convolution is the gradient of a plain one: it goes from the grid back to the image. */
enum { TRANSPOSED = 1, DEPTHWISE = 2 };
enum { POOL_MAX, POOL_AVERAGE };
enum { WORK_PER_TAP = 4096 };

/* One tap of a depthwise convolution, in which channels are not mixed. */
static void add_depthwise(const struct product *p, size_t channels)
{
    const float *const weights = floats_of(p->b.array) + p->b.start;
    for (size_t i = 0; i < p->rows; i++) {
        const float *const from = floats_of(p->a.array) + p->a.rows[i];
        float *const to = floats_of(p->out.array) + p->out.rows[i];
        size_t c = 0;
        for (; c + LANES <= channels; c += LANES)
            *(lanes *)(to + c) += *(const lanes *)(from + c) * *(const lanes *)(weights + c);
        for (; c < channels; c++)
            to[c] += from[c] * weights[c];
    }
}

static bool convolve(const struct kernel_call *call)
{
    if (call->operand_count != 2 || call->operands[0]->dtype != call->out->dtype || !array_can_store(call->out->dtype))
        return false;
    const bool is_transposed = call->kernel->variant & TRANSPOSED;
    const struct array *const input = call->operands[is_transposed];
    const struct array *const filter = call->operands[!is_transposed];
    const struct dims d = dims_of(filter->shape);
    struct sliding s;
    if (!input->count || !filter->count)
        return true;
    if (!sliding_init(&s, call, is_transposed ? call->out : input, is_transposed ? input : call->out,
                      dims_before(d, -2), attr_integers(call->step->node, "strides")))
        return false;
    /* A depthwise filter is laid out as that of a convolution with a group for each channel. */
    const size_t image_part = call->kernel->variant & DEPTHWISE ? 1 : (size_t)dims_size(d, -2);
    const size_t groups = s.image.channels / image_part;
    if (s.image.channels % image_part || s.grid.channels % groups ||
        filter->count / s.taps / image_part != s.grid.channels)
        return REFUSE(call, "its filter does not fit %zu channels", s.image.channels);
    const size_t grid_part = s.grid.channels / groups;
    const struct side *const from = is_transposed ? &s.grid : &s.image;
    const struct side *const to = is_transposed ? &s.image : &s.grid;
    struct product p = {.depth = from->channels / groups, .columns = to->channels / groups};
    p.a = (struct matrix){input, 0, from->pixels, even_offsets(p.depth, from->channel_stride, call->scratch)};
    p.b = (struct matrix){filter, 0, even_offsets(p.depth, is_transposed ? 1 : s.grid.channels, call->scratch),
                          even_offsets(p.columns, is_transposed ? s.grid.channels : 1, call->scratch)};
    p.out = (struct matrix){call->out, 0, to->pixels, even_offsets(p.columns, to->channel_stride, call->scratch)};
    const bool is_depthwise = image_part == 1 && grid_part == 1 && from->channel_stride == 1 &&
                              to->channel_stride == 1 && input->dtype == DTYPE_FLOAT32;
    for (size_t tap = 0; tap < s.taps; tap++) {
        p.rows = sliding_tap(&s, tap);
        p.b.start = tap * image_part * s.grid.channels;
        if (is_depthwise)
            add_depthwise(&p, groups);
        for (size_t group = 0; !is_depthwise && group < groups; group++, p.b.start += grid_part) {
            p.a.start = group * p.depth * from->channel_stride;
            p.out.start = group * p.columns * to->channel_stride;
            product_add(&p, call->scratch);
        }
    }
    return true;
}

static double least_size(struct dims d, int64_t axis)
{
    return (double)MAX(dims_size(d, axis), 1);
}

static double convolution_work(const struct step *s)
{
    const int variant = kernel_for(s->node)->variant;
    const struct shape image = variant & TRANSPOSED ? s->outputs->shape : in_fact(s, 0)->shape;
    const struct shape grid = variant & TRANSPOSED ? in_fact(s, 2)->shape : s->outputs->shape;
    const struct dims filter = in_dims(s, 1);
    const struct dims window = dims_before(filter, -2);
    const int axis = channel_axis(s->node) == 1 ? -window.rank - 1 : -1;
    const double image_part = variant & DEPTHWISE ? 1 : least_size(filter, -2);
    const double groups = ceil(least_size(dims_of(image), axis) / image_part);
    const double channels = least_size(dims_of(grid), axis);
    return least_count(dims_view(&window)) *
           (WORK_PER_TAP + groups * product_work(least_count(grid) / channels, image_part, channels / groups,
                                                 s->node->outputs->dtype));
}

/* The window's sizes, laid out as the arrays are. */
static struct dims window_sizes(const struct step *s)
{
    return s->input_count > 1 ? in_sizes(s, 1)
                              : attr_sizes(s->node, attr_length(s->node, "ksizes") ? "ksizes" : "ksize");
}

static bool slide_over_input(const struct kernel_call *call, struct sliding *s)
{
    const struct step *const step = call->step;
    const struct dims all = window_sizes(step);
    const struct dims sizes = dims_remove(dims_remove(all, channel_axis(step->node)), 0);
    if (dims_product(sizes) != dims_product(all))
        return REFUSE(call, "its window spans channels or examples");
    return sliding_init(s, call, call->operands[0], call->out, sizes,
                        step->input_count > 1 ? in_integers(step, 2) : attr_integers(step->node, "strides"));
}

static bool pool(const struct kernel_call *call)
{
    const struct array *const input = call->operands[0];
    const bool is_average = call->kernel->variant == POOL_AVERAGE;
    struct sliding s;
    if (call->index)
        return REFUSE(call, "only its first output can be computed");
    if (!has_numbers(input) || !array_can_store(call->out->dtype) || !slide_over_input(call, &s) ||
        s.image.channels != s.grid.channels)
        return false;
    double *const results = ARENA_NEW(call->scratch, double, call->out->count);
    uint32_t *const counts = ARENA_NEW(call->scratch, uint32_t, call->out->count);
    for (size_t tap = 0; tap < s.taps; tap++) {
        const size_t pairs = sliding_tap(&s, tap);
        for (size_t i = 0; i < pairs; i++) {
            for (size_t c = 0; c < s.grid.channels; c++) {
                const double x = real_at(input, s.image.pixels[i] + c * s.image.channel_stride);
                const size_t at = s.grid.pixels[i] + c * s.grid.channel_stride;
                const double larger = results[at] > x ? results[at] : x;
                results[at] = is_average           ? results[at] + x
                              : !counts[at]        ? x
                              : isnan(results[at]) ? results[at]
                                                   : larger;
                counts[at]++;
            }
        }
    }
    for (size_t i = 0; i < call->out->count; i++)
        put_real(call->out, i, is_average ? results[i] / counts[i] : results[i]);
    return true;
}

static double pool_work(const struct step *s)
{
    const struct dims sizes = window_sizes(s);
    return least_count(dims_view(&sizes)) * (WORK_PER_TAP + least_count(s->outputs->shape) * WORK_PER_ELEMENT);
}

static bool extract_patches(const struct kernel_call *call)
{
    struct sliding s;
    bool ok = slide_over_input(call, &s) && s.grid.channels / s.image.channels == s.taps;
    for (size_t tap = 0; ok && tap < s.taps; tap++) {
        const size_t pairs = sliding_tap(&s, tap);
        for (size_t i = 0; ok && i < pairs; i++)
            ok = copy_run(call->out, s.grid.pixels[i] + tap * s.image.channels, call->operands[0], s.image.pixels[i],
                          s.image.channels);
    }
    return ok;
}

#define CONVOLUTION(operands, kind) convolve, operands, .variant = (kind), .work = convolution_work, .widens = true

const struct kernel convolution_kernels[] = {
    {"Conv2D Conv3D", CONVOLUTION(OPERANDS_ALL, 0)},
    {"DepthwiseConv2dNative", CONVOLUTION(OPERANDS_ALL, DEPTHWISE)},
    {"Conv2DBackpropInput Conv3DBackpropInputV2", CONVOLUTION(OPERANDS_BUT_FIRST, TRANSPOSED)},
    {"DepthwiseConv2dNativeBackpropInput", CONVOLUTION(OPERANDS_BUT_FIRST, TRANSPOSED | DEPTHWISE)},
    {"MaxPool MaxPoolV2 MaxPool3D MaxPoolWithArgmax", pool, .variant = POOL_MAX, .work = pool_work},
    {"AvgPool AvgPool3D", pool, .variant = POOL_AVERAGE, .work = pool_work},
    {"ExtractImagePatches ExtractVolumePatches", extract_patches},
    {0},
};
