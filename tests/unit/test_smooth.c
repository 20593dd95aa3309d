#include "query/chart/smooth.h"
#include "query/chart/sparkline.h"
#include "support/points.h"
#include "support/test.h"

#include <float.h>
#include <math.h>

static bool is_near(double value, double expected)
{
    return isfinite(expected) ? fabs(value - expected) <= 1e-7 * fabs(expected)
                              : load_u64(&value) == load_u64(&expected);
}

TEST(smoothing_is_that_of_tensorboard)
{
    double values[] = {1, 2, NAN, -INFINITY, 3};
    const double expected[] = {1, 1.625, NAN, -INFINITY, 2.3265306};
    smooth_values(&AVERAGE_START, 0.6, values, COUNT_OF(values));
    for (size_t i = 0; i < COUNT_OF(values); i++)
        assert_that(is_near(values[i], expected[i]), "%zu is %g", i, values[i]);
}

/* Against the formula, written out plainly. */
static void assert_smoothed(const struct smoothing *s, const struct chain *chain)
{
    const double w = s->weight;
    double m = 0;
    double n = 0;
    VEC_EACH (i, chain) {
        const struct link *const link = &chain->at[i];
        double min = INFINITY;
        double max = -INFINITY;
        double y = 0;
        for (size_t j = 0; j < link->block->count; j++) {
            y = number_real(block_value(link->block, j));
            if (isfinite(y)) {
                m = w * m + (1 - w) * y;
                y = m / (1 - pow(w, ++n));
                min = fmin(min, y);
                max = fmax(max, y);
            }
            assert_true(j % 50 || is_near(smoothing_at(s, chain, link->start + j), y));
        }
        const struct smoothed_block *const b = &s->blocks.at[i];
        assert_that(is_near(b->min, min) && is_near(b->max, max) && is_near(b->last, y), "%g to %g, not %g to %g",
                    b->min, b->max, min, max);
    }
}

TEST(kept_smoothing_follows_appends_resumes_and_new_weights)
{
    static const double weights[] = {0.1, 0.6, 0.6, 0.6, 0.999};
    for (uint64_t seed = 0; seed < 10; seed++) {
        struct random r = {seed};
        struct model m = {0};
        struct log_file *const file = points_add_file(&m, "run", "file");
        struct smoothing smoothing = {0};
        const double size = seed % 2 ? 1 : DBL_MAX * 0.99;
        for (int64_t step = 0, turn = 0; turn < 20; turn++) {
            points p = {0};
            step -= random_one_in(&r, 4) ? (int64_t)random_below(&r, 500) : 0;
            for (size_t count = 1 + random_below(&r, turn % 2 ? 4 : 1000); count; count--)
                points_add(&p, step++, random_one_in(&r, 2000) ? (double)NAN : size * random_real(&r));
            const struct chain *const chain = series_current(points_store(&m, file, "loss", &p, &r, BLOCK_POINTS));
            assert_true(smoothing_update(&smoothing, chain, RANDOM_PICK(&r, weights), INFINITY));
            assert_smoothed(&smoothing, chain);
            VEC_FREE(&p);
        }
        VEC_FREE(&smoothing.blocks);
        model_free(&m);
    }
}

TEST(smoothing_that_runs_out_of_time_goes_on_where_it_stopped)
{
    struct model m = {0};
    points p = {0};
    while (p.len < (size_t)300 * BLOCK_POINTS)
        points_add(&p, (int64_t)p.len, (double)(p.len % 7));
    const struct chain *const chain = &points_as_run(&m, &p)->all;
    struct smoothing smoothing = {0};
    assert_false(smoothing_update(&smoothing, chain, 0.9, 0));
    assert_true(isnan(smoothing_at(&smoothing, chain, chain_count(chain) - 1)));
    assert_true(smoothing_update(&smoothing, chain, 0.9, 0));
    assert_smoothed(&smoothing, chain);
    VEC_FREE(&smoothing.blocks);
    model_free(&m);
}

TEST(a_sparkline_follows_the_trend_and_marks_what_is_not_finite)
{
    static const size_t cell_sizes[] = {1, 100, (size_t)8 * BLOCK_POINTS};
    int8_t expected[SPARKLINE_LEVELS];
    for (int cell = 0; cell < SPARKLINE_LEVELS; cell++)
        expected[cell] = (int8_t)(cell == 3 ? SPARKLINE_NONFINITE : SPARKLINE_LEVELS - 1 - cell);
    struct model m = {0};
    for (size_t i = 0; i < COUNT_OF(cell_sizes); i++) {
        points p = {0};
        while (p.len < cell_sizes[i] * sizeof expected)
            points_add(&p, (int64_t)p.len, p.len == 3 * cell_sizes[i] ? (double)INFINITY : -(double)p.len);
        int8_t levels[SPARKLINE_MAX];
        assert_int_equal(sparkline_levels(points_as_run(&m, &p), i ? sizeof expected : 50, levels), sizeof expected);
        assert_memory_equal(levels, expected, sizeof expected);
    }
    model_free(&m);
}

static int levels_spanned(struct model *m, double spike, int8_t levels[SPARKLINE_MAX])
{
    enum { CELLS = 20 };
    struct random r = {1};
    points p = {0};
    int lowest = SPARKLINE_LEVELS;
    int highest = 0;
    while (p.len < 4000)
        points_add(&p, (int64_t)p.len, (p.len == 2100 ? spike : 1) + random_real(&r) / 5);
    assert_int_equal(sparkline_levels(points_as_run(m, &p), CELLS, levels), CELLS);
    for (size_t i = 0; i < CELLS; i++) {
        lowest = MIN(lowest, levels[i]);
        highest = MAX(highest, levels[i]);
    }
    return highest - lowest + 1;
}

TEST(a_sparkline_keeps_noise_low_and_a_spike_high)
{
    struct model m = {0};
    int8_t levels[SPARKLINE_MAX];
    assert_in_range(levels_spanned(&m, 1, levels), 1, 4);
    assert_int_equal(levels_spanned(&m, 25, levels), SPARKLINE_LEVELS);
    assert_true(levels[9] == 0 && levels[10] == SPARKLINE_LEVELS - 1 && levels[11] == 0);
    model_free(&m);
}

TEST(eased_smoothing_keeps_up_with_a_steep_start)
{
    enum { COUNT = 2000 };
    static double values[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        values[i] = 10 * exp(-(double)i / 100);
    smooth_values(&EASED_AVERAGE_START, 0.99, values, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        assert_that(fabs(values[i] - 10 * exp(-(double)i / 100)) < 0.25, "%g at %zu", values[i], i);
}
