#include "query/tensor/tensor_stats.h"

#include "base/human.h"
#include "text/blocks.h"

#include <math.h>
#include <stdio.h>

enum { CHUNK = 16 << 10, STAT_DIGITS = 6, AXIS_DIGITS = 4 };
enum { FEWEST_DRAWN = 4 };
/* Makes a sum of the largest doubles fit. */
#define SHRINK 0x1p-64

struct stats_pass {
    const struct tensor *tensor;
    struct tensor_stats *stats;
    uint8_t raw[CHUNK * LARGEST_ELEMENT];
    double values[CHUNK];
    float *narrow; /* for a large tensor of 1- or 2-byte elements, the value of each bit pattern */

    double lo, hi, sum, shrunk_sum;
    long double norm_squared;
    double half_span, half_bin, squares;
};

/* Each of the first `len` values counts as `weight` elements. */
typedef void chunk_visitor(struct stats_pass *s, size_t len, uint64_t weight);

static void convert(struct stats_pass *s, size_t len)
{
    const enum dtype type = s->tensor->dtype;
    const size_t size = dtype_info(type)->size;
    if (type == DTYPE_FLOAT32) {
        for (size_t i = 0; i < len; i++)
            s->values[i] = (double)load_f32(s->raw + i * sizeof(float));
    } else if (s->narrow) {
        for (size_t i = 0; i < len; i++)
            s->values[i] = (double)s->narrow[size == 1 ? s->raw[i] : load_u16(s->raw + 2 * i)];
    } else {
        const bool is_complex = dtype_info(type)->class == CLASS_COMPLEX;
        for (size_t i = 0; i < len; i++) {
            const double real = number_real(dtype_load(type, s->raw + i * size));
            s->values[i] = is_complex ? hypot(real, dtype_load(type, s->raw + i * size + size / 2).real) : real;
        }
    }
}

static bool load(struct stats_pass *s, uint64_t first, size_t len, struct error *err)
{
    if (s->tensor->dtype == DTYPE_STRING) {
        for (size_t i = 0; i < len; i++)
            s->values[i] = (double)tensor_string(s->tensor, first + i).len;
        return true;
    }
    if (!tensor_read(s->tensor, first, len, s->raw, err))
        return false;
    convert(s, len);
    return true;
}

static bool run_pass(struct stats_pass *s, chunk_visitor *pass, const atomic_bool *cancelled, struct error *err)
{
    const struct tensor *const t = s->tensor;
    for (uint64_t first = 0; first < t->count;) {
        const bool repeats = first >= t->stored;
        const size_t len = repeats ? 1 : MIN(t->stored - first, CHUNK);
        const uint64_t weight = repeats ? t->count - first : 1;
        if (cancelled && *cancelled)
            return FAIL(err, "cancelled");
        if (!load(s, first, len, err))
            return false;
        pass(s, len, weight);
        first += len * weight;
    }
    return true;
}

static bool is_long_integer(enum dtype type)
{
    const struct dtype_info *const info = dtype_info(type);
    return info->size == sizeof(int64_t) && (info->class == CLASS_SIGNED || info->class == CLASS_UNSIGNED);
}

static bool is_below(struct number a, struct number b)
{
    return a.type == NUMBER_I64 ? a.integer < b.integer : a.natural < b.natural;
}

/* A double cannot tell large integers apart. */
static void note_exact_extremes(struct stats_pass *s, size_t len)
{
    struct tensor_stats *const stats = s->stats;
    for (size_t i = 0; i < len; i++) {
        const struct number n = dtype_load(s->tensor->dtype, s->raw + i * sizeof(int64_t));
        const bool is_first = !stats->finite && i == 0;
        stats->min = is_first || is_below(n, stats->min) ? n : stats->min;
        stats->max = is_first || is_below(stats->max, n) ? n : stats->max;
    }
}

/* For values whose squares a double cannot hold. */
static long double sum_squares_widely(const double *values, size_t len)
{
    long double sum = 0;
    for (size_t i = 0; i < len; i++)
        sum += isfinite(values[i]) ? (long double)values[i] * (long double)values[i] : 0;
    return sum;
}

static void measure_range(struct stats_pass *s, size_t len, uint64_t weight)
{
    uint64_t nan = 0;
    uint64_t infinite = 0;
    uint64_t zero = 0;
    double sum = 0;
    double shrunk_sum = 0;
    double squares = 0;
    double lo = s->lo;
    double hi = s->hi;
    if (is_long_integer(s->tensor->dtype))
        note_exact_extremes(s, len);
    for (size_t i = 0; i < len; i++) {
        const double x = s->values[i];
        if (!isfinite(x)) {
            nan += isnan(x) != 0;
            infinite += isnan(x) ? 0U : 1U;
            continue;
        }
        lo = MIN(x, lo);
        hi = MAX(x, hi);
        zero += x == 0;
        sum += x;
        shrunk_sum += x * SHRINK;
        squares += x * x;
    }
    const bool fits = isnormal(squares) || zero + nan + infinite == len;
    s->norm_squared += (fits ? (long double)squares : sum_squares_widely(s->values, len)) * (long double)weight;
    s->lo = lo;
    s->hi = hi;
    s->sum += sum * (double)weight;
    s->shrunk_sum += shrunk_sum * (double)weight;
    s->stats->nan += nan * weight;
    s->stats->infinite += infinite * weight;
    s->stats->zero += zero * weight;
    s->stats->finite += (len - nan - infinite) * weight;
}

/* In halves, and as shares of the span, so that nothing overflows. */
static void measure_spread(struct stats_pass *s, size_t len, uint64_t weight)
{
    const double half_mean = s->stats->mean / 2;
    const double half_lo = s->lo / 2;
    const double last_bin = (double)(s->stats->bin_count - 1);
    double squares = 0;
    for (size_t i = 0; i < len; i++) {
        const double half = s->values[i] / 2;
        if (!isfinite(half))
            continue;
        const double share = (half - half_mean) / s->half_span;
        const double bin = (half - half_lo) / s->half_bin;
        squares += share * share;
        /* The file may have changed since the range was measured. */
        s->stats->bins[(int)CLAMP(bin, 0, last_bin)] += weight;
    }
    s->squares += squares * (double)weight;
}

static void conclude_range(struct stats_pass *s)
{
    struct tensor_stats *const stats = s->stats;
    const struct dtype_info *const info = dtype_info(s->tensor->dtype);
    const bool is_whole = info->class != CLASS_FLOAT && info->class != CLASS_COMPLEX;
    const bool is_single = !is_whole && info->size <= (info->class == CLASS_COMPLEX ? 8 : 4) && s->hi <= 0x1.fffffep127;
    if (!is_long_integer(s->tensor->dtype)) {
        stats->min = is_whole ? number_i64((int64_t)s->lo) : is_single ? number_f32((float)s->lo) : number_f64(s->lo);
        stats->max = is_whole ? number_i64((int64_t)s->hi) : is_single ? number_f32((float)s->hi) : number_f64(s->hi);
    }
    const double count = (double)stats->finite;
    const double mean = isfinite(s->sum) ? s->sum / count : s->shrunk_sum / count / SHRINK;
    stats->mean = CLAMP(mean, s->lo, s->hi);
    stats->norm = (double)sqrtl(s->norm_squared);
    s->half_span = s->hi / 2 - s->lo / 2;
    s->half_bin = is_whole ? ceil((s->hi - s->lo + 1) / STATS_BINS) / 2 : s->half_span / STATS_BINS;
    if (s->half_span > 0 && s->half_bin > 0)
        stats->bin_count = is_whole ? (size_t)MIN(s->half_span / s->half_bin + 1, STATS_BINS) : STATS_BINS;
}

static bool compute(struct tensor_stats *out, const struct tensor *t, bool with_spread, const atomic_bool *cancelled,
                    struct error *err)
{
    const enum dtype_class class = dtype_info(t->dtype)->class;
    *out = (struct tensor_stats){.measure = class == CLASS_COMPLEX  ? "magnitudes"
                                            : class == CLASS_STRING ? "lengths"
                                                                    : NULL};
    struct stats_pass *const s = xcalloc(1, sizeof *s);
    s->tensor = t;
    s->stats = out;
    s->narrow = dtype_tabulate(t->dtype, t->stored);
    s->lo = INFINITY;
    s->hi = -INFINITY;
    bool read = run_pass(s, measure_range, cancelled, err);
    if (read && out->finite)
        conclude_range(s);
    out->bin_count = with_spread ? out->bin_count : 0;
    if (read && out->bin_count) {
        read = run_pass(s, measure_spread, cancelled, err);
        out->deviation = sqrt(s->squares / (double)out->finite) * 2 * s->half_span;
    }
    free(s->narrow);
    free(s);
    return read;
}

bool tensor_stats_compute(struct tensor_stats *out, const struct tensor *t, const atomic_bool *cancelled,
                          struct error *err)
{
    return compute(out, t, true, cancelled, err);
}

bool tensor_stats_range(struct tensor_stats *out, const struct tensor *t, const atomic_bool *cancelled,
                        struct error *err)
{
    return compute(out, t, false, cancelled, err);
}

static struct stat_text figure(const char *label, struct label value, bool alarming)
{
    struct stat_text out = {label, .alarming = alarming};
    snprintf(out.text, sizeof out.text, "%s", value.text);
    return out;
}

static struct label extreme(struct number n, int digits)
{
    return n.type == NUMBER_F32 || n.type == NUMBER_F64 ? human_real(n.real, digits) : human_exact(n);
}

size_t tensor_stats_describe(const struct tensor_stats *s, struct stat_text out[MOST_STAT_TEXTS])
{
    size_t count = 0;
    if (s->finite) {
        out[count++] = figure("min", extreme(s->min, STAT_DIGITS), false);
        out[count++] = figure("max", extreme(s->max, STAT_DIGITS), false);
        out[count++] = figure("mean", human_real(s->mean, STAT_DIGITS), false);
        out[count++] = figure("std", human_real(s->deviation, STAT_DIGITS), false);
    }
    out[count++] = figure("zeros", human_grouped(s->zero), false);
    if (s->min.type == NUMBER_F32 || s->min.type == NUMBER_F64) {
        out[count++] = figure("NaN", human_grouped(s->nan), s->nan > 0);
        out[count++] = figure("Inf", human_grouped(s->infinite), s->infinite > 0);
    }
    return count;
}

static void draw_axis(struct buffer *out, const struct tensor_stats *s, int64_t width)
{
    const struct label lo = extreme(s->min, AXIS_DIGITS);
    const struct label hi = extreme(s->max, AXIS_DIGITS);
    buffer_puts(out, lo.text);
    buffer_repeat(out, " ", MAX(width - (int64_t)(strlen(lo.text) + strlen(hi.text)), 1));
    buffer_printf(out, "%s\n", hi.text);
}

/* Few elements in many bars would show only noise. All bars but the last get the same number of bins. */
static size_t bins_to_a_bar(const struct tensor_stats *s, size_t room)
{
    const size_t for_sample = s->bin_count < STATS_BINS || s->finite >= 2000 ? 1 : s->finite >= 200 ? 2 : 4;
    return MAX(for_sample, (s->bin_count + room - 1) / room);
}

void tensor_stats_draw(struct buffer *out, const struct tensor_stats *s, int width)
{
    if (!s->bin_count || s->finite < FEWEST_DRAWN)
        return;
    const size_t room = (size_t)CLAMP(width, 1, STATS_BINS);
    const size_t merged = bins_to_a_bar(s, room);
    const size_t count = (s->bin_count + merged - 1) / merged;
    const int64_t thickness = (int64_t)(room / count);
    uint64_t columns[STATS_BINS] = {0};
    uint64_t tallest = 1;
    for (size_t i = 0; i < s->bin_count; i++) {
        columns[i / merged] += s->bins[i];
        tallest = MAX(tallest, columns[i / merged]);
    }
    for (int row = HISTOGRAM_ROWS - 1; row >= 0; row--) {
        const size_t start = out->len;
        for (size_t i = 0; i < count; i++) {
            const int level = (int)ceil((double)columns[i] / (double)tallest * HISTOGRAM_ROWS * EIGHTHS);
            buffer_repeat(out, lower_block(CLAMP(level - row * EIGHTHS, 0, EIGHTHS)), thickness);
        }
        while (out->len > start && out->at[out->len - 1] == ' ')
            buffer_truncate(out, out->len - 1);
        buffer_putc(out, '\n');
    }
    draw_axis(out, s, thickness * (int64_t)count);
}
