#include "support/points.h"
#include "support/test.h"

#include <math.h>

/* Steps that mostly advance, but now and then repeat or go back. Values repeat, so that "first" means something. */
static points random_history(struct random *r, size_t count, size_t steadiness, double start)
{
    static const double odd[] = {NAN, INFINITY, -INFINITY};
    points p = {0};
    for (int64_t step = (int64_t)random_below(r, 1000) - 100; p.len < count;) {
        step += random_one_in(r, steadiness) ? -(int64_t)random_below(r, 3) * (int64_t)random_below(r, 400) : 1;
        points_add(&p, random_one_in(r, steadiness) ? 0 : step,
                   random_one_in(r, 200) ? RANDOM_PICK(r, odd) : (double)random_below(r, 50));
        VEC_LAST(&p).wall_time = start + (double)p.len;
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

static void assert_lines_hold(const struct series *s, const points *current)
{
    double min = INFINITY;
    uint64_t nonfinite = 0;
    VEC_EACH (i, current) {
        const double value = number_real(current->at[i].value);
        min = isfinite(value) ? fmin(min, value) : min;
        nonfinite += isfinite(value) ? 0 : 1;
    }
    assert_true(s->stats.min == min && number_real(series_point(s, s->stats.min_at).value) == min);
    assert_int_equal(s->stats.nonfinite, nonfinite);
    for (size_t i = 0; i < series_line_count(s); i++)
        for (uint64_t j = 1; j < series_count(series_line(s, i)); j++)
            assert_true(series_point(series_line(s, i), j - 1).step <= series_point(series_line(s, i), j).step);
}

/* The rule of man/charts.roff, point by point, for files in the order in which they started. */

static bool are_concurrent(const points *earlier, const points *later)
{
    return later->at[0].wall_time < VEC_LAST(earlier).wall_time;
}

static int64_t step_before(const points *files, size_t file, size_t at)
{
    while (at--)
        if (files[file].at[at].step)
            return files[file].at[at].step;
    for (size_t i = file; i--;)
        if (!are_concurrent(&files[i], &files[file]))
            return step_before(files, i, files[i].len);
    return 0;
}

static bool is_stray(const points *files, size_t file, size_t at)
{
    const points *const p = &files[file];
    const int64_t before = p->at[at].step ? 0 : step_before(files, file, at);
    while (at < p->len && p->at[at].step == 0)
        at++;
    return before > 0 && (at == p->len || p->at[at].step >= before);
}

static bool is_superseded(const points *files, size_t count, size_t file, size_t at)
{
    const int64_t step = files[file].at[at].step;
    for (size_t i = file; i < count; i++) {
        bool in_a_row = i == file;
        if (i != file && are_concurrent(&files[file], &files[i]))
            continue;
        for (size_t j = i == file ? at + 1 : 0; j < files[i].len; j++) {
            if (is_stray(files, i, j))
                continue;
            in_a_row = in_a_row && files[i].at[j].step == step;
            if (!in_a_row && files[i].at[j].step <= step)
                return true;
        }
    }
    return is_stray(files, file, at);
}

static void assert_series_is(const struct series *s, const points *files, size_t count)
{
    const struct strand *strand = s->strands;
    points everyone = {0};
    size_t superseded = 0;
    for (size_t i = 0; i < count; i++, strand = strand->next) {
        points current = {0};
        VEC_EACH (j, &files[i]) {
            if (is_superseded(files, count, i, j))
                continue;
            VEC_PUSH(&current, files[i].at[j]);
            VEC_PUSH(&everyone, files[i].at[j]);
        }
        assert_chain_is(&strand->all, &files[i]);
        assert_chain_is(strand_current(strand), &current);
        superseded += files[i].len - current.len;
        VEC_FREE(&current);
    }
    assert_int_equal(series_count(s), everyone.len);
    assert_int_equal(series_superseded(s), superseded);
    assert_int_equal(s->run->nonfinite, s->stats.nonfinite > 0);
    if (s->lines) {
        assert_lines_hold(s, &everyone);
    } else {
        assert_chain_is(series_current(s), &everyone);
        assert_stats_are_of(&s->stats, &everyone);
        assert_int_equal(s->run->last_step, VEC_LAST(&everyone).step);
    }
    VEC_FREE(&everyone);
}

TEST(superseding_and_statistics_match_a_naive_reference_after_every_update)
{
    static const size_t steadiness[] = {3, 100, 2000, 1000000};
    static const size_t block_sizes[] = {1, 20, BLOCK_POINTS};
    for (uint64_t seed = 0; seed < 48; seed++) {
        struct random r = {seed};
        struct model m = {0};
        struct log_file *const file = points_add_file(&m, "run", "file");
        points history = random_history(&r, 1200, steadiness[seed % 4], 0);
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

TEST(files_that_overlap_or_take_turns_arrive_and_go_in_any_order)
{
    enum { FILES = 4, EACH = 150 };
    static const char *const names[FILES] = {"tfevents.9", "tfevents.2", "tfevents.10", "tfevents.10.1"};
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct random r = {seed};
        struct model m = {0};
        struct log_file *files[FILES] = {0};
        points arrived[FILES];
        for (size_t i = 0, start = 0; i < FILES; i++) {
            start += 1 + random_below(&r, (size_t)EACH * 2);
            arrived[i] = random_history(&r, EACH, seed % 2 ? 500 : 20, (double)start);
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
            files[i] = files[i] ? files[i] : points_add_file(&m, "run", names[i]);
            const points update = {arrived[i].at + arrived[i].len, MIN(30, EACH - arrived[i].len)};
            arrived[i].len += update.len;
            points present[FILES];
            size_t count = 0;
            for (size_t j = 0; j < FILES; j++)
                if (arrived[j].len)
                    present[count++] = arrived[j];
            assert_series_is(points_store(&m, files[i], "loss", &update, &r, 20), present, count);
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
