/* Kernels for softmax, the cross-entropies, and batch and local normalisation. */
#include "graph/compute/elements.h"
#include "graph/shapes/tf_network.h"

#include <inttypes.h>
#include <math.h>

/* The softmax of one row. The largest logit is subtracted first, so that no exponential overflows. */
struct softmax {
    double *shifted, *exponentials;
    double sum;
};

/* Checks that the first operand has floats, and finds its rows. */
static bool softmax_init(const struct kernel_call *call, struct softmax *s, struct lines *rows)
{
    if (!has_floats(call->operands[0]) || !has_floats(call->out) || !lines_along(call->operands[0], -1, rows))
        return false;
    s->shifted = ARENA_NEW(call->scratch, double, rows->length);
    s->exponentials = ARENA_NEW(call->scratch, double, rows->length);
    return true;
}

static void softmax_row(struct softmax *s, const struct array *logits, size_t row, size_t length)
{
    double largest = -INFINITY;
    for (size_t i = 0; i < length; i++) {
        s->shifted[i] = real_at(logits, row * length + i);
        largest = MAX(s->shifted[i], largest);
    }
    s->sum = 0;
    for (size_t i = 0; i < length; i++) {
        s->shifted[i] -= largest;
        s->exponentials[i] = logits->dtype == DTYPE_FLOAT64 ? exp(s->shifted[i]) : (double)expf((float)s->shifted[i]);
        s->sum += s->exponentials[i];
    }
}

/* `variant` is set for its logarithm. */
static bool softmax(const struct kernel_call *call)
{
    struct softmax s;
    struct lines rows;
    if (!softmax_init(call, &s, &rows) || call->operands[0]->count != call->out->count)
        return false;
    for (size_t row = 0; row < rows.count; row++) {
        softmax_row(&s, call->operands[0], row, rows.length);
        const double log_sum = log(s.sum);
        for (size_t i = 0; i < rows.length; i++)
            put_real(call->out, row * rows.length + i,
                     call->kernel->variant ? s.shifted[i] - log_sum : s.exponentials[i] / s.sum);
    }
    return true;
}

/* The outputs are each row's loss and its gradient. `variant` is set if a label is the index of a class. */
static bool cross_entropy(const struct kernel_call *call)
{
    const struct array *const labels = in_fact(call->step, 1)->value;
    const bool is_sparse = call->kernel->variant;
    struct softmax s;
    struct lines rows;
    struct walk w = {0};
    if (!labels || !has_numbers(labels) || !softmax_init(call, &s, &rows) ||
        call->out->count != (call->index ? call->operands[0]->count : rows.count) ||
        (!is_sparse && !walk_broadcast(&w, labels->shape, call->operands[0]->shape)))
        return false;
    for (size_t row = 0; row < rows.count; row++) {
        int64_t class = 0;
        if (is_sparse && (!array_integer(labels, row, &class) || class < 0 || (size_t) class >= rows.length))
            return REFUSE(call, "the label %" PRId64 " is not in [0, %zu)", class, rows.length);
        softmax_row(&s, call->operands[0], row, rows.length);
        const double log_sum = log(s.sum);
        double loss = 0;
        for (size_t i = 0; i < rows.length; i++, walk_next(&w)) {
            const double label = is_sparse ? i == (size_t) class : real_at(labels, w.at);
            loss += is_sparse && label == 0 ? 0 : label * (log_sum - s.shifted[i]);
            if (call->index)
                put_real(call->out, row * rows.length + i, s.exponentials[i] / s.sum - label);
        }
        if (!call->index)
            put_real(call->out, row, loss);
    }
    return true;
}

enum { SLOT_SCALE = 1, SLOT_OFFSET, SLOT_MEAN, SLOT_VARIANCE };

/* NULL unless the input has a number for each channel. */
static double *per_channel(const struct kernel_call *call, size_t slot, size_t channels)
{
    const struct array *const a = in_numbers(call, slot, channels);
    double *const values = a ? ARENA_NEW(call->scratch, double, channels) : NULL;
    for (size_t c = 0; values && c < channels; c++)
        values[c] = real_at(a, c);
    return values;
}

/* Each channel's mean, or with `mean` given its variance. */
static double *batch_moment(const struct kernel_call *call, struct lines l, const double *mean)
{
    double *const moment = ARENA_NEW(call->scratch, double, l.length);
    for (size_t line = 0; line < l.count; line++) {
        for (size_t c = 0, at = line_start(l, line); c < l.length; c++, at += l.step) {
            const double x = real_at(call->operands[0], at);
            moment[c] += mean ? (x - mean[c]) * (x - mean[c]) : x;
        }
    }
    for (size_t c = 0; c < l.length; c++)
        moment[c] /= (double)l.count;
    return moment;
}

/* Outputs 1 and 2 are the running mean and variance after this batch, and 3 and 4 those that were used. */
static bool give_moment(const struct kernel_call *call, struct lines l, const double *moment, bool is_training)
{
    const bool is_running = is_training && call->index <= 2;
    const double rate = is_running ? attr_real(call->step->node, "exponential_avg_factor", 1) : 1;
    const double unbias = is_running && call->index == 2 ? (double)l.count / (double)MAX(l.count - 1, 1) : 1;
    const double *const before = rate == 1 ? moment : per_channel(call, SLOT_MEAN + call->index - 1, l.length);
    if (!before || call->out->count != l.length)
        return false;
    for (size_t c = 0; c < l.length; c++)
        put_real(call->out, c, (rate == 1 ? 0 : (1 - rate) * before[c]) + rate * moment[c] * unbias);
    return true;
}

static bool batch_norm(const struct kernel_call *call)
{
    const struct array *const x = call->operands[0];
    const bool is_training = attr_integer(call->step->node, "is_training", true);
    struct lines l;
    if (!has_floats(x) || !has_floats(call->out) || !lines_along(x, channel_axis(call->step->node), &l))
        return false;
    double *const scale = per_channel(call, SLOT_SCALE, l.length);
    const double *const offset = per_channel(call, SLOT_OFFSET, l.length);
    const double *const mean = is_training ? batch_moment(call, l, NULL) : per_channel(call, SLOT_MEAN, l.length);
    const double *const variance =
        is_training ? batch_moment(call, l, mean) : per_channel(call, SLOT_VARIANCE, l.length);
    if (!scale || !offset || !mean || !variance)
        return false;
    if (call->index)
        return give_moment(call, l, call->index % 2 ? mean : variance, is_training);
    if (call->out->count != x->count)
        return false;
    const double epsilon = attr_real(call->step->node, "epsilon", 1e-4);
    for (size_t c = 0; c < l.length; c++)
        scale[c] /= sqrt(variance[c] + epsilon);
    for (size_t line = 0; line < l.count; line++)
        for (size_t c = 0, at = line_start(l, line); c < l.length; c++, at += l.step)
            put_real(call->out, at, (real_at(x, at) - mean[c]) * scale[c] + offset[c]);
    return true;
}

static size_t response_radius(const struct node *n)
{
    return (size_t)CLAMP(attr_integer(n, "depth_radius", 5), 0, INT32_MAX);
}

static bool local_response(const struct kernel_call *call)
{
    const struct array *const x = call->operands[0];
    const struct node *const n = call->step->node;
    const size_t radius = response_radius(n);
    const double bias = attr_real(n, "bias", 1);
    const double alpha = attr_real(n, "alpha", 1);
    const double beta = attr_real(n, "beta", 0.5);
    struct lines l;
    if (!has_floats(x) || !has_floats(call->out) || x->count != call->out->count || !lines_along(x, -1, &l))
        return false;
    for (size_t start = 0; start < x->count; start += l.length) {
        for (size_t c = 0; c < l.length; c++) {
            double sum = 0;
            for (size_t i = start + c - MIN(c, radius); i < start + MIN(c + radius + 1, l.length); i++)
                sum += real_at(x, i) * real_at(x, i);
            put_real(call->out, start + c, real_at(x, start + c) * pow(bias + alpha * sum, -beta));
        }
    }
    return true;
}

static double local_response_work(const struct step *s)
{
    const int64_t reach = MIN(2 * (int64_t)response_radius(s->node) + 1, MAX(dims_size(in_dims(s, 0), -1), 1));
    return least_count(s->outputs->shape) * (double)reach * WORK_PER_ELEMENT;
}

const struct kernel normalization_kernels[] = {
    {"Softmax", softmax},
    {"LogSoftmax", softmax, .variant = true},
    {"SoftmaxCrossEntropyWithLogits", cross_entropy},
    {"SparseSoftmaxCrossEntropyWithLogits", cross_entropy, .variant = true},
    {"FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", batch_norm},
    {"LRN", local_response, .work = local_response_work},
    {0},
};
