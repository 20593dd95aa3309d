#include "draw/chart.h"
#include "support/points.h"
#include "support/test.h"

#include <float.h>

struct scene {
    struct model model;
    struct plot plot;
    struct plot_cache cache;
    struct canvas canvas;
};

static void add_curve(struct scene *s, points *p)
{
    const struct series *const series = points_as_run(&s->model, p);
    VEC_PUSH(&s->plot.curves, (struct curve){series, series->run->name, series->run->colour, s->plot.curves.len == 0});
}

/* From 2 down to nearly 1, but for one step. */
static void add_descent(struct scene *s, double at_step_fifty)
{
    points p = {0};
    while (p.len < 100)
        points_add(&p, (int64_t)p.len, p.len == 50 ? at_step_fifty : 2 - (double)p.len / 100);
    add_curve(s, &p);
}

/* Draws within a border of one cell, which must stay blank. */
static void draw(struct scene *s, int width, int height, struct chart_cursor cursor)
{
    canvas_reset(&s->canvas, width + 2, height + 2);
    const struct area whole = canvas_area(&s->canvas);
    plot_cache_start_frame(&s->cache, INFINITY);
    chart_draw(area_part(whole, 1, 1, width, height), &s->plot, &s->cache, cursor, height / 3);
    for (int y = 0; y < whole.height; y++) {
        for (int x = 0; x < whole.width; x++) {
            const uint32_t glyph = area_cell(whole, x, y)->glyph;
            const bool inside = x > 0 && y > 0 && x <= width && y <= height;
            assert_that(inside ? text_is_visible(glyph) && (glyph < 0x7F || !text_is_ascii()) : glyph == ' ',
                        "U+%04X at %d,%d of %dx%d", glyph, x, y, width, height);
        }
    }
}

static bool shows(struct scene *s, enum clipping clipping, const char *symbol)
{
    struct buffer text = {0};
    s->plot.settings.clipping = clipping;
    draw(s, 80, 20, (struct chart_cursor){0});
    for (int y = 0; y < s->canvas.height; y++)
        canvas_row_text(&s->canvas, y, &text);
    const bool found = strstr(buffer_text(&text), symbol);
    buffer_free(&text);
    return found;
}

static void free_scene(struct scene *s)
{
    canvas_free(&s->canvas);
    plot_cache_free(&s->cache);
    plot_free(&s->plot);
    model_free(&s->model);
}

TEST(a_spike_is_in_range_unless_outliers_are_clipped_and_then_it_is_marked)
{
    struct scene s = {0};
    add_descent(&s, 1000);
    assert_false(shows(&s, CLIP_DIVERGED, "↑"));
    assert_true(!s.plot.clipped && s.plot.y.lo <= 1.01 && s.plot.y.hi >= 1000 && s.plot.y.hi < 1200);
    assert_true(shows(&s, CLIP_OUTLIERS, "↑"));
    assert_true(s.plot.clipped && s.plot.y.lo > 0.9 && s.plot.y.hi < 2.3);
    free_scene(&s);
}

TEST(a_run_that_diverges_does_not_flatten_the_others)
{
    struct scene s = {0};
    add_descent(&s, 1.5);
    add_descent(&s, 1e12);
    add_descent(&s, 3);
    assert_true(shows(&s, CLIP_DIVERGED, "↑"));
    assert_true(s.plot.clipped && s.plot.y.hi >= 3 && s.plot.y.hi < 4);
    assert_false(shows(&s, CLIP_NOTHING, "↑"));
    assert_true(s.plot.y.hi >= 1e12);
    free_scene(&s);
}

TEST(what_has_no_place_on_the_axis_is_marked_and_leaves_the_range_alone)
{
    static const double odd[] = {NAN, INFINITY, -INFINITY, 0};
    for (size_t i = 0; i < COUNT_OF(odd); i++) {
        struct scene s = {.plot.settings = {.log_y = odd[i] == 0}};
        add_descent(&s, odd[i]);
        assert_true(shows(&s, CLIP_NOTHING, odd[i] == 0 ? "↓" : "✕"));
        assert_true(s.plot.y.lo > 0.9 && s.plot.y.hi < 2.1);
        free_scene(&s);
    }
}

TEST(the_range_follows_the_zoom_even_between_two_points)
{
    struct scene s = {.plot.settings = {.zoomed = true, .window = {70, 80}}};
    add_descent(&s, 1000);
    assert_false(shows(&s, CLIP_DIVERGED, "↑"));
    assert_true(s.plot.y.lo > 1.15 && s.plot.y.lo <= 1.2 && s.plot.y.hi >= 1.3 && s.plot.y.hi < 1.35);
    s.plot.settings.window = (struct range){49.2, 49.8};
    assert_false(shows(&s, CLIP_DIVERGED, "↑"));
    assert_true(s.plot.y.lo > 150 && s.plot.y.lo < 202 && s.plot.y.hi > 800 && s.plot.y.hi < 850);
    free_scene(&s);
}

/* A straight line of 100 points, which then goes on with `tail` for ten more. */
static void add_line(struct scene *s, double from, double to, double tail)
{
    points p = {0};
    while (p.len < 110)
        points_add(&p, (int64_t)p.len, p.len < 100 ? from + (to - from) * (double)p.len / 99 : tail);
    add_curve(s, &p);
}

TEST(a_loss_that_climbs_or_ends_in_nan_is_clipped_but_one_that_is_only_higher_is_not)
{
    static const struct {
        double from, to, tail, top;
    } cases[] = {{2, 7, NAN, 2}, {2, 7, 7, 2}, {2, 2.2, NAN, 2.2}, {9, 6, 6, 9}, {2, 2.9, 2.9, 2.9}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct scene s = {0};
        add_line(&s, 2, 1, 1);
        add_line(&s, cases[i].from, cases[i].to, cases[i].tail);
        assert_that(shows(&s, CLIP_DIVERGED, "↑") == (cases[i].to > cases[i].top), "case %zu", i);
        assert_that(s.plot.y.hi >= cases[i].top && s.plot.y.hi < cases[i].top * 1.3, "case %zu: %g", i, s.plot.y.hi);
        free_scene(&s);
    }
}

TEST(a_lone_run_that_blows_up_keeps_what_came_before)
{
    struct scene s = {0};
    points p = {0};
    while (p.len < 100)
        points_add(&p, (int64_t)p.len, p.len < 90 ? 2 - (double)p.len / 100 : p.len < 95 ? 1e20 : (double)NAN);
    add_curve(&s, &p);
    assert_true(shows(&s, CLIP_DIVERGED, "↑"));
    assert_true(s.plot.y.hi >= 2 && s.plot.y.hi < 2.3);
    free_scene(&s);
}

TEST(automatic_smoothing_goes_by_the_points_in_view_and_spares_what_does_not_jitter)
{
    static const struct {
        size_t count;
        double jitter, window, weight;
    } cases[] = {{20, 1, 0, 0}, {500, 1, 0, 0.8}, {20000, 1, 0, 0.99}, {20000, 1, 50, 0}, {20000, 0, 0, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct scene s = {.plot.settings = {.smoothing = AUTO_SMOOTHING,
                                            .zoomed = cases[i].window > 0,
                                            .window = {0, cases[i].window}}};
        points p = {0};
        while (p.len < cases[i].count)
            points_add(&p, (int64_t)p.len, (double)p.len / 100 + cases[i].jitter * (double)(p.len % 2));
        add_curve(&s, &p);
        draw(&s, 80, 20, (struct chart_cursor){0});
        assert_that(s.plot.weight == cases[i].weight, "case %zu: %g", i, s.plot.weight);
        assert_true((s.plot.curves.at[0].smoothing != NULL) == (cases[i].weight > 0));
        free_scene(&s);
    }
}

TEST(among_several_curves_a_spike_is_all_that_is_kept_of_a_raw_line)
{
    struct scene s = {.plot.settings.smoothing = AUTO_SMOOTHING};
    points p = {0};
    while (p.len < 5000)
        points_add(&p, (int64_t)p.len, p.len == 3000 ? 40 : (double)(p.len % 2));
    add_curve(&s, &p);
    draw(&s, 80, 20, (struct chart_cursor){0});
    strokes spikes = {0};
    trace_extremes(s.plot.curves.at[0].trace, &spikes);
    assert_true(spikes.len == 1 && spikes.at[0].hi == 40);
    VEC_FREE(&spikes);
    free_scene(&s);
}

static void add_odd_curve(struct scene *s, struct random *r)
{
    static const double reals[] = {NAN, INFINITY, -INFINITY, DBL_MAX,         -DBL_MAX, DBL_TRUE_MIN,
                                   0,   -1,       1,         1 + DBL_EPSILON, 1e300,    1.7e9};
    static const int64_t steps[] = {INT64_MIN, INT64_MAX - 2000, -3, 0, 1, INT64_C(1) << 53};
    static const size_t counts[] = {1, 2, 5, 1200};
    const double values[] = {RANDOM_PICK(r, reals), RANDOM_PICK(r, reals)};
    const int64_t stride = !random_one_in(r, 4);
    const size_t count = RANDOM_PICK(r, counts);
    points p = {0};
    for (int64_t step = RANDOM_PICK(r, steps); p.len < count; step += stride) {
        step = random_one_in(r, 2 * count) ? RANDOM_PICK(r, steps) : step;
        points_add(&p, step, RANDOM_PICK(r, values));
        VEC_LAST(&p).wall_time = random_one_in(r, count) ? RANDOM_PICK(r, reals) : VEC_LAST(&p).wall_time;
    }
    add_curve(s, &p);
}

TEST(odd_series_are_drawn_within_any_area_however_small)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        struct random r = {seed};
        struct scene s = {.canvas.colours = seed % 3 ? 256 : 0};
        text_set_ascii(seed % 2);
        for (uint64_t curves = seed % 4; curves; curves--)
            add_odd_curve(&s, &r);
        for (int view = 0; view < 24; view++) {
            const uint64_t bits = random_bits(&r);
            s.plot.settings = (struct plot_settings){.axis = (enum x_measure)(view % X_TAG),
                                                     .log_x = bits & 1,
                                                     .log_y = bits & 2,
                                                     .smoothing = bits & 4     ? 0.6
                                                                  : bits & 128 ? AUTO_SMOOTHING
                                                                               : 0,
                                                     .zoomed = bits & 8,
                                                     .window = {0.5, 3},
                                                     .clipping = (enum clipping)random_below(&r, CLIPPING_COUNT)};
            const int width = (int)random_below(&r, bits & 16 ? 12 : 60);
            draw(&s, width, (int)random_below(&r, bits & 32 ? 5 : 16), (struct chart_cursor){bits & 64, 1});
            assert_true(s.plot.x.lo < s.plot.x.hi && isfinite(s.plot.x.lo) && isfinite(s.plot.x.hi));
            assert_true(s.plot.y.lo < s.plot.y.hi && isfinite(s.plot.y.lo) && isfinite(s.plot.y.hi));
        }
        free_scene(&s);
    }
    text_set_ascii(false);
}
