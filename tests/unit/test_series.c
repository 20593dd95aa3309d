#include "support/points.h"
#include "support/test.h"

#include <math.h>

/* Steps that mostly advance, but now and then repeat or go back. Values repeat, so that "first" means something. */
static points random_history(struct random *r, size_t count, size_t steadiness)
{
    static const double odd[] = {NAN, INFINITY, -INFINITY};
    points p = {0};
    for (int64_t step = (int64_t)random_below(r, 1000) - 100; p.len < count;) {
        step += random_one_in(r, steadiness) ? -(int64_t)random_below(r, 3) * (int64_t)random_below(r, 400) : 1;
        points_add(&p, step, random_one_in(r, 200) ? RANDOM_PICK(r, odd) : (double)random_below(r, 50));
        if (random_one_in(r, 300))
            VEC_LAST(&p).value = number_i64(7);
    }
    return p;
}

static void assert_chain_is(const struct chain *chain, const points *expected)
{
    assert_int_equal(chain_count(chain), expected->len);
    VEC_EACH (i, expected)
        assert_that(point_equal(chain_point(chain, i), expected->at[i]), "point %zu", i);
}

static void assert_stats_are_of(const struct series_stats *stats, const points *current)
{
    struct series_stats expected = {INFINITY, -INFINITY, NO_POINT, NO_POINT, NO_POINT, 0};
    for (size_t i = current->len; i--;) {
        const double value = number_real(current->at[i].value);
        if (!isfinite(value)) {
            expected.nonfinite++;
            expected.first_nonfinite_at = i;
            continue;
        }
        expected.min_at = value <= expected.min ? i : expected.min_at;
        expected.max_at = value >= expected.max ? i : expected.max_at;
        expected.min = fmin(expected.min, value);
        expected.max = fmax(expected.max, value);
    }
    assert_memory_equal(stats, &expected, sizeof expected);
}

static void assert_series_is(const struct series *s, const points *histories, size_t count)
{
    points all = {0};
    points current = {0};
    for (const points *h = histories; h < histories + count; h++) {
        VEC_EACH (i, h) {
            while (current.len && VEC_LAST(&current).step >= h->at[i].step)
                current.len--;
            VEC_PUSH(&current, h->at[i]);
            VEC_PUSH(&all, h->at[i]);
        }
    }
    assert_chain_is(&s->all, &all);
    assert_chain_is(series_current(s), &current);
    assert_int_equal(series_superseded(s), all.len - current.len);
    assert_stats_are_of(&s->stats, &current);
    assert_true(point_equal(series_last(s), VEC_LAST(&current)));
    assert_int_equal(s->run->last_step, VEC_LAST(&current).step);
    assert_int_equal(s->run->nonfinite, s->stats.nonfinite > 0);
    VEC_FREE(&all);
    VEC_FREE(&current);
}

TEST(superseding_and_statistics_match_a_naive_reference_after_every_update)
{
    static const size_t steadiness[] = {3, 100, 2000, 1000000};
    static const size_t block_sizes[] = {1, 20, BLOCK_POINTS};
    for (uint64_t seed = 0; seed < 48; seed++) {
        struct random r = {seed};
        struct model m = {0};
        struct log_file *const file = model_add_file(&m, name_of("run"), name_of("file"));
        points history = random_history(&r, 1500, steadiness[seed % 4]);
        for (size_t done = 0; done < history.len;) {
            const size_t wanted = 1 + random_below(&r, 900);
            const points update = {history.at + done, MIN(wanted, history.len - done)};
            const struct series *const s = points_store(&m, file, "loss", &update, &r, block_sizes[seed % 3]);
            done += update.len;
            assert_series_is(s, &(points){history.at, done}, 1);
        }
        VEC_FREE(&history);
        model_free(&m);
    }
}

TEST(files_arrive_and_go_in_any_order_but_join_in_natural_order)
{
    enum { FILES = 4, EACH = 300 };
    static const char *const names[FILES] = {"tfevents.2", "tfevents.9", "tfevents.10", "tfevents.10.1"};
    for (uint64_t seed = 0; seed < 20; seed++) {
        struct random r = {seed};
        struct model m = {0};
        struct log_file *files[FILES] = {0};
        points arrived[FILES];
        for (size_t i = 0; i < FILES; i++) {
            arrived[i] = random_history(&r, EACH, 500);
            arrived[i].len = 0;
        }
        for (int turn = 0; turn < 20; turn++) {
            const size_t i = random_below(&r, FILES);
            const size_t other = (i + 1 + random_below(&r, FILES - 1)) % FILES;
            if (files[other] && random_one_in(&r, 5)) {
                model_remove_file(&m, files[other]);
                files[other] = NULL;
                arrived[other].len = 0;
            }
            files[i] = files[i] ? files[i] : model_add_file(&m, name_of("run"), name_of(names[i]));
            const points update = {arrived[i].at + arrived[i].len, MIN(60, EACH - arrived[i].len)};
            arrived[i].len += update.len;
            assert_series_is(points_store(&m, files[i], "loss", &update, &r, 40), arrived, FILES);
        }
        for (size_t i = 0; i < FILES; i++) {
            if (files[i])
                model_remove_file(&m, files[i]);
            VEC_FREE(&arrived[i]);
        }
        model_settle(&m);
        assert_int_equal(m.runs.len, 0);
        assert_int_equal(m.series_of_kind[KIND_SCALAR], 0);
        model_free(&m);
    }
}

TEST(a_series_is_stepless_only_if_every_step_is_the_same)
{
    static const struct {
        size_t count;
        int64_t steps[3];
        bool stepless;
    } cases[] = {{3, {0, 0, 0}, true}, {2, {INT64_MIN, INT64_MIN}, true}, {1, {0}}, {3, {0, 1, 0}}, {2, {0, 1}}};
    struct model m = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        points p = {0};
        while (p.len < cases[i].count)
            points_add(&p, cases[i].steps[p.len], 1);
        assert_that(points_as_run(&m, &p)->stepless == cases[i].stepless, "case %zu", i);
    }
    model_free(&m);
}
