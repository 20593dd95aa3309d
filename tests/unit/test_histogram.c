/* Histograms: both encodings, percentiles, rebinning, and many folded together. */
#include "data/histogram.h"
#include "query/histogram/histogram_history.h"
#include "support/random.h"
#include "support/test.h"

#include <float.h>
#include <math.h>

static void assert_near(double actual, double expected)
{
    assert_that(fabs(actual - expected) < 1e-5, "%.9g is not %.9g", actual, expected);
}

static struct logged_value tensor_of(const double *cells, const int64_t sizes[2], uint64_t stored)
{
    return (struct logged_value){
        .form = FORM_TENSOR,
        .tensor = {DTYPE_FLOAT64, {sizes, 2, true}, (uint64_t)(sizes[0] * sizes[1]), stored, (const uint8_t *)cells}};
}

TEST(the_old_encoding_ends_at_its_extremes)
{
    const struct logged_value v = {
        .form = FORM_HISTOGRAM,
        .histogram = {0.5, 7, 4, 15, (const double[]){0, 1, 2, DBL_MAX}, (const double[]){0, 1, 0, 3}, 4}};
    struct arena arena = {0};
    struct histogram h;
    struct error err;
    assert_true(histogram_from_value(&v, &arena, &h, &err));
    assert_int_equal(h.len, 2);
    assert_memory_equal(h.buckets, ((struct bucket[]){{0.5, 1, 1}, {2, 7, 3}}), 2 * sizeof *h.buckets);
    assert_true(h.count == 4 && h.min == 0.5 && h.max == 7 && !h.nonfinite);
    arena_free(&arena);
}

TEST(a_nan_leaves_tensorflow_with_no_counts_and_is_still_noticed)
{
    const struct logged_value v = tensor_of((const double[]){NAN, NAN, 0}, (const int64_t[]){1, 3}, 3);
    struct arena arena = {0};
    struct histogram h;
    struct error err;
    assert_true(histogram_from_value(&v, &arena, &h, &err));
    assert_true(h.len == 0 && isnan(h.min) && percentiles_of(&h).flawed);
    arena_free(&arena);
}

TEST(a_few_bytes_cannot_declare_endless_buckets)
{
    const struct logged_value v = tensor_of((const double[]){1}, (const int64_t[]){INT64_C(1) << 40, 3}, 1);
    struct arena arena = {0};
    struct histogram h;
    struct error err;
    assert_false(histogram_from_value(&v, &arena, &h, &err));
    assert_contains(err.text, "limit");
}

TEST(percentiles_are_tensorboards)
{
    static const double expected[] = {0, 0.2672, 0.6348, 2.156, 2.66667, 3.17733, 3.5768, 3.82187, 4};
    const struct percentiles s = percentiles_of(&(struct histogram){(const struct bucket[]){{0, 1, 1}, {2, 4, 3}}, 2});
    for (size_t i = 0; i < PERCENTILES; i++)
        assert_near(s.at[i], expected[i]);
}

TEST(infinite_buckets_are_flagged_and_left_out)
{
    const struct percentiles s =
        percentiles_of(&(struct histogram){(const struct bucket[]){{0, 2, 1}, {2, INFINITY, 9}}, 2});
    assert_true(s.flawed && s.finite == 1 && s.at[MEDIAN] == 1 && s.at[HIGHEST] == 2);
}

TEST(bins_share_a_count_by_overlap)
{
    double counts[4] = {0};
    const struct bins bins = {0, 4, counts, 4};
    bins_add(&bins, (struct bucket){0.5, 2.5, 8});
    bins_add(&bins, (struct bucket){4, 4, 1});
    bins_add(&bins, (struct bucket){-3, 1, 4});
    bins_add(&bins, (struct bucket){NAN, 1, 100});
    bins_add(&bins, (struct bucket){5, 6, 100});
    assert_memory_equal(counts, ((double[]){3, 4, 2, 1}), sizeof counts);
}

static void add_range(struct histogram_history *history, double lo, double hi)
{
    histogram_history_add(history, (int64_t)history->count, &(struct histogram){&(struct bucket){lo, hi, 5}, 1});
}

TEST(one_wild_step_among_100000_stays_visible)
{
    enum { COUNT = 100000, WILD = 61234 };
    struct histogram_history history = {0};
    for (int i = 0; i < COUNT; i++)
        add_range(&history, 0, i == WILD ? 100 : 1);
    assert_in_range(history.slices.len, MOST_SLICES / 2, MOST_SLICES);
    VEC_EACH (i, &history.slices) {
        const struct slice *const s = &history.slices.at[i];
        const bool holds_it = s->first_step <= WILD && WILD <= s->last_step;
        double counts[2] = {0};
        slice_rebin(s, &(struct bins){0, 100, counts, 2});
        assert_int_equal(s->first_step, i << history.folds);
        assert_near(s->envelope.percentiles[HIGHEST], holds_it ? 100 : 1);
        assert_near(counts[1], holds_it ? 0.5 : 0);
    }
    assert_int_equal(VEC_LAST(&history.slices).last_step, COUNT - 1);
    histogram_history_free(&history);
}

TEST(folding_loses_no_values_at_any_magnitude)
{
    static const double magnitudes[] = {0, 1e-310, 1e-12, 1, 3, 1e15, 1e299};
    struct random random = {1};
    for (int round = 0; round < 20; round++) {
        struct histogram_history history = {0};
        const double offset = RANDOM_PICK(&random, magnitudes);
        const double drift = RANDOM_PICK(&random, magnitudes);
        for (int i = 0; i < 3 * MOST_SLICES; i++) {
            const double lo = offset - drift * random_real(&random);
            add_range(&history, lo, lo + (random_one_in(&random, 50) ? RANDOM_PICK(&random, magnitudes) : 0));
        }
        double total = 0;
        VEC_EACH (i, &history.slices)
            slice_rebin(&history.slices.at[i], &(struct bins){-1e300, 1e300, &total, 1});
        assert_that(fabs(total - (double)history.count) < 1e-6, "round %d kept %f", round, total);
        histogram_history_free(&history);
    }
}
