#include "data/histogram.h"

#include "base/limits.h"

#include <math.h>

enum { TENSOR_COLUMNS = 3 };

static bool holds_values(double count)
{
    return count > 0 && isfinite(count);
}

/* Writers may leave out the extremes, or state ones that their buckets contradict. */
static void narrow_to_extremes(struct bucket *first, struct bucket *last, const struct stored_histogram *stored)
{
    if (stored->min <= first->right && stored->min <= stored->max)
        first->left = stored->min;
    if (stored->max >= last->left)
        last->right = stored->max;
}

static struct histogram from_stored(const struct stored_histogram *stored, struct bucket *buckets)
{
    struct histogram h = {.buckets = buckets, .min = NAN, .max = NAN};
    for (size_t i = 0; i < stored->len; i++) {
        if (holds_values(stored->buckets[i])) {
            buckets[h.len++] = (struct bucket){stored->limits[i ? i - 1 : 0], stored->limits[i], stored->buckets[i]};
            h.count += stored->buckets[i];
        }
    }
    if (h.len) {
        narrow_to_extremes(&buckets[0], &buckets[h.len - 1], stored);
        h.min = stored->min;
        h.max = stored->max;
    }
    /* Every comparison with NaN is false, so it may show only in the sum, and in no bucket. */
    h.nonfinite =
        isnan(stored->sum) || isnan(stored->min) || isnan(stored->max) || (h.len && (isinf(h.min) || isinf(h.max)));
    return h;
}

static double cell(const struct tensor *t, size_t row, size_t column)
{
    return number_real(tensor_number(t, row * TENSOR_COLUMNS + column));
}

static struct histogram from_tensor(const struct tensor *t, size_t rows, struct bucket *buckets)
{
    struct histogram h = {.buckets = buckets, .min = NAN, .max = NAN};
    for (size_t i = 0; i < rows; i++) {
        const struct bucket b = {cell(t, i, 0), cell(t, i, 1), cell(t, i, 2)};
        h.nonfinite = h.nonfinite || !isfinite(b.left) || !isfinite(b.right) || !isfinite(b.count);
        if (holds_values(b.count)) {
            buckets[h.len++] = b;
            h.count += b.count;
            h.min = fmin(h.min, b.left);
            h.max = fmax(h.max, b.right);
        }
    }
    return h;
}

static bool count_buckets(const struct logged_value *value, size_t *count, struct error *err)
{
    const struct tensor *const t = &value->tensor;
    if (value->form == FORM_HISTOGRAM) {
        *count = value->histogram.len;
        return true;
    }
    if (value->form == FORM_TENSOR && t->fault)
        return FAIL(err, "%s", t->fault);
    if (value->form != FORM_TENSOR || !dtype_is_real(t->dtype) ||
        (t->count && (t->shape.rank != 2 || t->shape.sizes[1] != TENSOR_COLUMNS)))
        return FAIL(err, "not a histogram: expected rows of left edge, right edge and count");
    *count = t->count / TENSOR_COLUMNS;
    return true;
}

bool histogram_from_value(const struct logged_value *value, struct arena *arena, struct histogram *out,
                          struct error *err)
{
    size_t count;
    if (!count_buckets(value, &count, err))
        return false;
    if (count > LIMIT_HISTOGRAM_BUCKETS)
        return FAIL(err, "the histogram has more buckets than the limit of %d", LIMIT_HISTOGRAM_BUCKETS);
    struct bucket *const buckets = arena_alloc(arena, count * sizeof *buckets);
    *out = value->form == FORM_HISTOGRAM ? from_stored(&value->histogram, buckets)
                                         : from_tensor(&value->tensor, count, buckets);
    return true;
}
