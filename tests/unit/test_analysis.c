/* Computed series, spikes, divergence and silence, as values and without a chart. */
#include "analysis/divergence.h"
#include "analysis/silence.h"
#include "analysis/unusual.h"
#include "model/computed_series.h"
#include "model/nan_verdict.h"
#include "support/points.h"
#include "support/test.h"

static void assert_same_points(const struct series *a, const struct series *b)
{
    assert_true(!a == !b && (!a || series_count(a) == series_count(b)));
    for (uint64_t i = 0; a && b && i < series_count(a); i++)
        assert_true(point_equal(series_point(a, i), series_point(b, i)));
}

/* Two workers log "reward" at steps of their own, and the first also logs "tokens". */
struct workers {
    struct model model;
    struct log_file *files[2];
};

static void start_workers(struct workers *w)
{
    *w = (struct workers){0};
    w->files[0] = points_add_file(&w->model, "run", "a");
    w->files[1] = points_add_file(&w->model, "run", "b");
}

static const struct series *workers_series(const struct workers *w, const char *tag)
{
    return run_series(w->model.runs.at[0], name_of(tag), KIND_SCALAR);
}

static void assert_same_computed(const struct workers *a, const struct workers *b)
{
    bool unfinished = false;
    const struct series *against[2];
    const struct series *merged[2];
    for (size_t i = 0; i < 2; i++) {
        const struct workers *const w = i ? a : b;
        merged[i] = computed_merged(workers_series(w, "reward"));
        against[i] = computed_against(merged[i], workers_series(w, "tokens"), INFINITY, &unfinished);
    }
    assert_int_equal(series_count(merged[0]), series_count(workers_series(a, "reward")));
    assert_same_points(merged[0], merged[1]);
    assert_same_points(against[0], against[1]);
}

TEST(a_computed_series_that_follows_growth_and_restarts_equals_a_fresh_one)
{
    static const char *const tags[] = {"reward", "reward", "tokens"};
    for (uint64_t seed = 0; seed < 12; seed++) {
        struct random r = {seed};
        struct workers followed;
        points all[COUNT_OF(tags)] = {0};
        int64_t steps[COUNT_OF(tags)] = {0, 1, 2};
        start_workers(&followed);
        for (int round = 0; round < 15; round++) {
            struct workers fresh;
            start_workers(&fresh);
            for (size_t i = 0; i < COUNT_OF(tags); i++) {
                const size_t before = all[i].len;
                steps[i] -= round && random_one_in(&r, 8) ? 3 * (int64_t)random_below(&r, (size_t)steps[i] / 3) : 0;
                for (size_t more = 2 + random_below(&r, random_one_in(&r, 4) ? 300 : 3); more; more--)
                    points_add(&all[i], steps[i] += 3, random_real(&r));
                const points added = {all[i].at + before, all[i].len - before};
                points_store(&followed.model, followed.files[i % 2], tags[i], &added, &r, 40);
                points_store(&fresh.model, fresh.files[i % 2], tags[i], &all[i], NULL, BLOCK_POINTS);
            }
            assert_same_computed(&followed, &fresh);
            model_free(&fresh.model);
        }
        for (size_t i = 0; i < COUNT_OF(tags); i++)
            VEC_FREE(&all[i]);
        model_free(&followed.model);
    }
}

static const struct series *series_of_values(struct model *m, const double *values, size_t count)
{
    points p = {0};
    while (p.len < count)
        points_add(&p, (int64_t)p.len, values[p.len]);
    return points_as_run(m, &p);
}

#define SERIES(m, ...) series_of_values(m, (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))

TEST(a_computed_series_is_kept_while_it_is_asked_for)
{
    struct model m = {0};
    bool unfinished = false;
    const struct series *const s = SERIES(&m, 3, 2, 1);
    const uint64_t version = computed_numbered(s, INFINITY, &unfinished)->version;
    for (int frame = 0; frame < 5; frame++) {
        computed_series_sweep(&m);
        assert_int_equal(computed_numbered(s, INFINITY, &unfinished)->version, version);
    }
    for (int frame = 0; frame < 3; frame++)
        computed_series_sweep(&m);
    assert_int_not_equal(computed_numbered(s, INFINITY, &unfinished)->version, version);
    model_free(&m);
}

TEST(a_mark_notices_a_change_before_its_last_point)
{
    struct model m = {0};
    struct log_file *const file = points_add_file(&m, "run", "file");
    points p = {0};
    while (p.len < 3)
        points_add(&p, (int64_t)p.len, 1);
    struct chain_mark mark = {0};
    chain_mark_move(&mark, &points_store(&m, file, "first", &p, NULL, 3)->all, 3);
    points_add(&p, 3, 1);
    assert_true(chain_has_only_grown(&points_store(&m, file, "longer", &p, NULL, 4)->all, &mark));
    p.at[1].value = number_f64(2);
    assert_false(chain_has_only_grown(&points_store(&m, file, "changed", &p, NULL, 4)->all, &mark));
    VEC_FREE(&p);
    model_free(&m);
}

TEST(every_spike_is_unusual_and_plain_noise_has_none)
{
    enum { POINTS = 50000, EVERY = 5000 };
    struct random r = {3};
    struct model m = {0};
    points p = {0};
    for (int64_t step = 0; step < POINTS; step++)
        points_add(&p, step, random_real(&r) + random_real(&r) + random_real(&r) + (step % EVERY == 100 ? 9 : 0));
    const struct series *const s = points_as_run(&m, &p);
    size_t found = 0;
    for (uint64_t at = 0; spike_seek(&s->all, true, INFINITY, &at) == SPIKE_FOUND; found++)
        assert_true(at % EVERY == 100 && unusual_at(s, (struct instant){false, (double)at}).score >= SPIKE_SCORE);
    assert_int_equal(found, POINTS / EVERY);
    model_free(&m);
}

TEST(a_last_digit_that_changes_in_a_constant_is_no_spike)
{
    struct model m = {0};
    const struct series *const s = SERIES(&m, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5.0001, 5, 50);
    uint64_t at = 0;
    assert_true(spike_seek(&s->all, true, INFINITY, &at) == SPIKE_FOUND && at == 11);
    model_free(&m);
}

TEST(divergence_is_judged_from_whole_series)
{
    struct model m = {0};
    const struct curve_values curves[] = {curve_values_of(SERIES(&m, 3, 2, 1)), curve_values_of(SERIES(&m, 3, 2.5, 2)),
                                          curve_values_of(SERIES(&m, 3, 1, 0.001)),
                                          curve_values_of(SERIES(&m, 3, 1.05, 86.7)),
                                          curve_values_of(SERIES(&m, 3, 2, NAN))};
    const struct curve_norm norm = curve_norm_of(curves, COUNT_OF(curves), DIRECTION_LOWER, false);
    for (size_t i = 0; i < COUNT_OF(curves); i++)
        assert_int_equal(curve_has_diverged(&norm, curves[i]), i >= 3);
    model_free(&m);
}

TEST(zeros_that_stand_for_nan_count_as_nan_everywhere)
{
    struct model m = {0};
    const struct series *const s = SERIES(&m, 3, 2.9, 2.8, 0, 0, 0);
    const struct nan_verdict verdict = series_nan_verdict(s);
    assert_true(verdict.first_at == 3 && verdict.ends_in_nan && run_first_fatal_nan(s->run) == s);
    assert_true(nan_verdict_covers(&verdict, 3, 0) && !nan_verdict_covers(&verdict, 2, 0));
    const struct series *const converged = SERIES(&m, 3, 0.1, 0.01, 0, 0, 0);
    assert_true(series_nan_verdict(converged).first_at == NO_POINT && !run_first_fatal_nan(converged->run));
    model_free(&m);
}

TEST(a_write_above_or_under_a_run_is_a_sign_of_life)
{
    static const struct {
        const char *run;
        double modified, last_sign;
    } cases[] = {{"job", 100, 300},
                 {"job/eval", 50, 300},
                 {"job/eval/deep", 300, 300},
                 {"job/test", 70, 100},
                 {"other", 10, 10}};
    struct model m = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        points_add_file(&m, cases[i].run, cases[i].run)->modified = cases[i].modified;
    model_settle(&m);
    struct related_activity activity = related_activity_find(&m);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct run *const run = model_run(&m, name_of(cases[i].run));
        assert_true(related_activity_of(&activity, run) == cases[i].last_sign);
        assert_int_equal(run_activity(run, cases[i].modified + 120), ACTIVITY_EXPECTED);
        assert_int_equal(run_activity(run, cases[i].modified + 150), ACTIVITY_SILENT);
    }
    related_activity_free(&activity);
    model_free(&m);
}
