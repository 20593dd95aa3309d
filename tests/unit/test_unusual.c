#include "analysis/unusual.h"
#include "query/chart/heat_map.h"
#include "query/chart/tag_families.h"

#include "support/points.h"
#include "support/test.h"

#include <math.h>

/* 200 points, ten steps apart, along a slope with a little noise, but for the hundredth. */
static const struct series *add_series(struct model *m, double slope, double noise, double added)
{
    points p = {0};
    while (p.len < 200) {
        const double i = (double)p.len;
        points_add(&p, 10 * (int64_t)p.len,
                   5 + slope * i + noise * (double)(p.len * 7 % 5) + (p.len == 100 ? added : 0));
    }
    return points_as_run(m, &p);
}

static struct reading at_step(const struct series *s, double step)
{
    return unusual_at(s, (struct instant){false, step});
}

TEST(a_trend_is_usual_and_a_jump_on_it_is_not)
{
    struct model m = {0};
    const struct reading steady = at_step(add_series(&m, 1, 0, 0), 1000);
    assert_true(steady.found && fabs(steady.usual - 105) < 1e-9 && steady.score < 1e-6);
    const struct reading jump = at_step(add_series(&m, 1, 0.1, 5), 1000);
    assert_true(fabs(jump.usual - 105.2) < 0.3 && jump.score > SPIKE_SCORE);
    model_free(&m);
}

TEST(the_score_is_the_distance_from_the_median_in_robust_deviations)
{
    struct model m = {0};
    const struct reading r = at_step(add_series(&m, 0, 1, 50), 1000);
    assert_true(r.usual == 7 && fabs(r.score - 48 / 1.4826) < 1e-9);
    assert_true(at_step(add_series(&m, 0, 0, 0), 1000).score == 0);
    assert_true(fabs(at_step(add_series(&m, 0, 0, 1), 1000).score - 20) < 1e-9);
    assert_true(isinf(at_step(add_series(&m, 0, 1, NAN), 1000).score));
    model_free(&m);
}

TEST(a_spike_is_found_from_two_points_away_and_is_forgotten_after_that)
{
    struct model m = {0};
    const struct series *const s = add_series(&m, 0, 1, 50);
    for (int step = 950; step <= 1100; step += 10) {
        const struct reading r = at_step(s, step);
        const bool near = abs(step - 1000) <= 20;
        assert_that(r.point.step == (near ? 1000 : step) && (r.score > SPIKE_SCORE) == near, "step %d", step);
    }
    model_free(&m);
}

TEST(nothing_is_claimed_at_the_start_of_a_series_or_beyond_its_end)
{
    struct model m = {0};
    const struct series *const s = add_series(&m, 0, 1, 0);
    assert_true(at_step(s, 20).found && isnan(at_step(s, 20).usual) && isnan(at_step(s, 20).score));
    assert_true(at_step(s, 2000).found && !at_step(s, 2001).found && !at_step(s, -11).found);
    model_free(&m);
}

enum { MANY = 300 };

TEST(a_ranking_and_a_heat_map_are_finished_a_little_at_a_time)
{
    struct model m = {0};
    const struct series *series[MANY];
    for (size_t i = 0; i < MANY; i++)
        series[i] = add_series(&m, 0, 1, (double)i);
    struct ranking r = {0};
    size_t calls = 1;
    while (ranking_update(&r, series, MANY, (struct instant){false, 1000}, 0) == RANKING_UNFINISHED)
        calls++;
    assert_true(calls > 1 && r.order.len == MANY);
    for (size_t i = 0; i < MANY - 5; i++)
        assert_true(r.order.at[i].index == MANY - 1 - i);
    assert_true(ranking_update(&r, series, MANY, (struct instant){false, 1000}, 0) == RANKING_SAME);

    struct heat_map h = {0};
    const struct heat_frame frame = {.x = {0, 2000}, .columns = 21, .rows = 30};
    for (calls = 1; !heat_map_update(&h, series, MANY, frame, 0);)
        calls++;
    assert_true(calls > 1 && calls <= 128 && h.peak.index == MANY - 1);
    for (size_t row = 0; row < 30; row++)
        for (size_t x = 0; x < 21; x++)
            assert_true(h.cells.at[row * 21 + x] == (x == 10 ? 5 + 10 * (double)row + 9 : 9));
    const struct scale scale = heat_map_scale(&h, 0, 30, false);
    assert_true(scale.lo == 9 && scale.hi == 304 && scale.log && !heat_map_scale(&h, 0, 1, false).log);
    heat_map_free(&h);
    ranking_free(&r);
    model_free(&m);
}

TEST(families_go_by_a_number_and_then_by_folder)
{
    static const char *const patterns[][2] = {{"layers.", ".bias"}, {"layers.", ".weight"}};
    struct series all[SMALLEST_FAMILY * 3 + 1] = {0};
    const struct series *series[COUNT_OF(all)];
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        char *const tag = i == COUNT_OF(all) - 1 ? xstrdup("top5")
                          : i % 3 == 2           ? xformat("eval/%c", (int)('a' + i))
                                       : xformat("%s%zu%s", patterns[i % 3][0], 4 * (i / 3), patterns[i % 3][1]);
        all[i].tag = name_of(tag);
        series[i] = &all[i];
        free(tag);
    }
    struct tag_families f = {0};
    tag_families_find(&f, series, COUNT_OF(all), 0);
    const struct tag_family *const weights = tag_family_of(&f, 1);
    assert_true(f.each.len == 3 && !tag_family_of(&f, COUNT_OF(all) - 1));
    assert_true(name_is(weights->name, "layers.*.weight") && weights->numbered && weights->count == SMALLEST_FAMILY);
    assert_true(bytes_is(tag_family_part(weights, f.members.at[weights->first + 3]->tag), "12"));
    assert_true(name_is(tag_family_of(&f, 2)->name, "eval/*") && !tag_family_of(&f, 2)->numbered);
    tag_families_free(&f);
}
