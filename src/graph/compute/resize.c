/* Kernels that resize images. Coordinates are floats, so that they round to the same pixels as TensorFlow's. */
#include "graph/compute/elements.h"

#include <math.h>

/* Each is named for how many pixels it reads along an axis. */
enum method { METHOD_NEAREST = 1, METHOD_LINEAR = 2, METHOD_CUBIC = 4 };

struct taps {
    size_t at[METHOD_CUBIC];
    float weight[METHOD_CUBIC];
};

static float cubic_weight(float distance, float a)
{
    return distance <= 1 ? ((a + 2) * distance - (a + 3)) * distance * distance + 1
                         : ((a * distance - 5 * a) * distance + 8 * a) * distance - 4 * a;
}

/* With centred pixels, those outside the image have no weight. Without, they repeat the edge. */
static struct taps cubic_taps(float position, int64_t size, bool is_centred)
{
    enum { STEPS = 1024 }; /* TensorFlow looks its weights up in a table of this many */
    const float fraction = rintf((position - floorf(position)) * STEPS) / STEPS;
    struct taps t;
    float sum = 0;
    for (int i = 0; i < METHOD_CUBIC; i++) {
        const int64_t index = (int64_t)floorf(position) + i - 1;
        t.at[i] = (size_t)CLAMP(index, 0, size - 1);
        t.weight[i] = is_centred && (int64_t)t.at[i] != index
                          ? 0
                          : cubic_weight(fabsf((float)(i - 1) - fraction), is_centred ? -0.5F : -0.75F);
        sum += t.weight[i];
    }
    for (int i = 0; is_centred && i < METHOD_CUBIC; i++)
        t.weight[i] /= sum;
    return t;
}

static struct taps taps_for(enum method method, bool aligns_corners, bool is_centred, int64_t index, int64_t from,
                            int64_t to)
{
    const float scale = aligns_corners && to > 1 ? (float)(from - 1) / (float)(to - 1) : (float)from / (float)to;
    const float scaled = ((float)index + (is_centred ? 0.5F : 0)) * scale;
    const float position = scaled - (is_centred ? 0.5F : 0);
    if (method == METHOD_CUBIC)
        return cubic_taps(position, from, is_centred);
    const float first = method == METHOD_LINEAR ? floorf(position) : aligns_corners ? roundf(scaled) : floorf(scaled);
    return (struct taps){
        {(size_t)CLAMP((int64_t)first, 0, from - 1), (size_t)CLAMP((int64_t)ceilf(position), 0, from - 1)},
        {0, position - first}};
}

static double blend(enum method method, const struct taps *t, const double *x)
{
    if (method == METHOD_LINEAR)
        return x[0] + (x[1] - x[0]) * t->weight[1];
    return x[0] * t->weight[0] + x[1] * t->weight[1] + x[2] * t->weight[2] + x[3] * t->weight[3];
}

static bool resize_pixel(const struct kernel_call *call, size_t to, const struct walk *from, const struct taps *y,
                         const struct taps *x)
{
    const enum method method = (enum method)call->kernel->variant;
    const size_t channels = from->stride[2];
    if (method == METHOD_NEAREST)
        return copy_run(call->out, to, call->operands[0], from->at + *y->at * from->stride[1] + *x->at * channels,
                        channels);
    for (size_t c = 0; c < channels; c++) {
        double rows[METHOD_CUBIC] = {0};
        double row[METHOD_CUBIC] = {0};
        for (size_t i = 0; i < method; i++) {
            for (size_t j = 0; j < method; j++)
                row[j] = real_at(call->operands[0], from->at + y->at[i] * from->stride[1] + x->at[j] * channels + c);
            rows[i] = blend(method, x, row);
        }
        put_real(call->out, to + c, blend(method, y, rows));
    }
    return true;
}

static bool resize(const struct kernel_call *call)
{
    const enum method method = (enum method)call->kernel->variant;
    const bool aligns_corners = attr_integer(call->step->node, "align_corners", false);
    const bool is_centred = attr_integer(call->step->node, "half_pixel_centers", false);
    struct walk from = walk_over(call->operands[0]->shape);
    struct walk to = walk_over(call->out->shape);
    bool ok = has_numbers(call->operands[0]) && call->operands[0]->count && array_can_store(call->out->dtype) &&
              from.dims.rank == 4 && to.dims.rank == 4 && from.dims.at[0] == to.dims.at[0] &&
              from.dims.at[3] == to.dims.at[3];
    /* TensorFlow copies an image whose size stays, so that an infinity does not become a NaN. */
    if (ok && method == METHOD_LINEAR && shape_equal(call->operands[0]->shape, call->out->shape))
        return convert_elements(call->out, call->operands[0]);
    to.dims.rank = 3;
    for (size_t i = 0; ok && i < call->out->count; i += to.stride[2], walk_next(&to)) {
        const struct taps y = taps_for(method, aligns_corners, is_centred, to.index[1], from.dims.at[1], to.dims.at[1]);
        const struct taps x = taps_for(method, aligns_corners, is_centred, to.index[2], from.dims.at[2], to.dims.at[2]);
        from.at = (size_t)to.index[0] * from.stride[0];
        ok = resize_pixel(call, to.at, &from, &y, &x);
    }
    return ok;
}

static double resize_work(const struct step *s)
{
    const int taps = kernel_for(s->node)->variant;
    return least_count(s->outputs->shape) * taps * taps * WORK_PER_ELEMENT;
}

const struct kernel resize_kernels[] = {
    {"ResizeNearestNeighbor", resize, .variant = METHOD_NEAREST},
    {"ResizeBilinear", resize, .variant = METHOD_LINEAR, .work = resize_work},
    {"ResizeBicubic", resize, .variant = METHOD_CUBIC, .work = resize_work},
    {0},
};
