#include "draw/chart.h"
#include "draw/chart/figure.h"
#include "draw/vector/raster.h"
#include "support/points.h"
#include "support/test.h"

#include <float.h>

static const struct rgba red = {255, 0, 0, 255};

/* A shape at a time. */
static struct raster raster_of(const struct drawing *d, int left, int top, int width, int height)
{
    struct raster_job job = raster_start(d, left, top, width, height);
    while (!raster_continue(&job, d, 0))
        continue;
    return job.raster;
}

static struct rgba pixel_of(const struct drawing *d, int x, int y)
{
    const struct raster r = raster_of(d, x, y, 1, 1);
    const struct rgba pixel = r.pixels[0];
    free(r.pixels);
    return pixel;
}

TEST(a_line_is_smooth_and_keeps_its_slope_from_far_away)
{
    struct drawing d = {100, 100, 1};
    drawing_start(&d, SHAPE_RIBBON, (struct brush){red, 2});
    drawing_add(&d, -1e9, -5e8, -5e8);
    drawing_add(&d, 1e9, 5e8, 5e8);
    for (int x = 10; x < 100; x += 10) {
        assert_int_equal(pixel_of(&d, x, x / 2).alpha, 255);
        assert_in_range(pixel_of(&d, x, x / 2 + 1).alpha, 1, 254);
        assert_int_equal(pixel_of(&d, x, x / 2 + 3).alpha, 0);
    }
    drawing_free(&d);
}

TEST(bands_show_through_each_other_but_not_through_themselves)
{
    struct drawing d = {30, 30, 1};
    drawing_start(&d, SHAPE_RIBBON, (struct brush){{255, 0, 0, 100}, 2});
    for (int i = 0; i < 4; i++)
        drawing_add(&d, i % 2 * 30, 0, 20);
    drawing_start(&d, SHAPE_RIBBON, (struct brush){{0, 0, 255, 100}});
    drawing_add(&d, 0, 10, 30);
    drawing_add(&d, 30, 10, 30);
    assert_int_equal(pixel_of(&d, 15, 5).alpha, 100);
    assert_int_equal(pixel_of(&d, 15, 25).alpha, 100);
    const struct rgba both = pixel_of(&d, 15, 15);
    assert_true(both.alpha == 161 && both.red == 96 && both.blue == 158);
    drawing_free(&d);
}

TEST(parts_join_without_a_seam)
{
    enum { SIDE = 60, PART = 12 };
    struct random random = {1};
    struct drawing d = {SIDE, SIDE, 1};
    drawing_bitmap(&d, 7, 90)->pixels[100] = red;
    for (uint32_t shape = 0; shape < 8; shape++) {
        drawing_start(&d, shape == 7 ? SHAPE_POLYGON : SHAPE_RIBBON,
                      (struct brush){{9, (uint8_t)(30 * shape), 99, 200}, shape == 7 ? 0 : 1.5F, shape});
        for (int i = 0; i < 12; i++) {
            const double top = (double)random_below(&random, 1000) / 10 - 20;
            drawing_add(&d, (double)random_below(&random, 1000) / 10 - 20, top, top + (shape == 2 ? 4.2 : 0));
        }
    }
    const struct raster whole = raster_of(&d, 0, 0, SIDE, SIDE);
    for (int top = 0; top < SIDE; top += PART) {
        for (int left = 0; left < SIDE; left += PART) {
            const struct raster part = raster_of(&d, left, top, PART, PART);
            for (int y = 0; y < PART; y++)
                assert_memory_equal(&part.pixels[(ptrdiff_t)y * PART], &whole.pixels[(top + y) * SIDE + left],
                                    PART * sizeof red);
            free(part.pixels);
        }
    }
    free(whole.pixels);
    drawing_free(&d);
}

TEST(a_strip_keeps_its_hash_unless_its_pixels_may_change)
{
    enum { STRIP = 20, STRIPS = 5, POINTS = 10 };
    for (int moved = 0; moved < POINTS; moved++) {
        struct drawing d[2] = {{STRIP * STRIPS, STRIP, 1}, {STRIP * STRIPS, STRIP, 1}};
        uint64_t *hashes[2];
        for (int i = 0; i < 2; i++) {
            drawing_start(&d[i], SHAPE_RIBBON, (struct brush){red, 3});
            for (int x = 0; x < POINTS; x++)
                drawing_add(&d[i], 11 * x, i && x == moved ? 2 : 15, 15);
            hashes[i] = drawing_hash_strips(&d[i], STRIP);
        }
        int changed = 0;
        for (int strip = 0; strip < STRIPS; strip++) {
            const struct raster a = raster_of(&d[0], strip * STRIP, 0, STRIP, STRIP);
            const struct raster b = raster_of(&d[1], strip * STRIP, 0, STRIP, STRIP);
            changed += hashes[0][strip] != hashes[1][strip];
            assert_true(hashes[0][strip] != hashes[1][strip] ||
                        !memcmp(a.pixels, b.pixels, sizeof red * STRIP * STRIP));
            free(a.pixels);
            free(b.pixels);
        }
        assert_in_range(changed, 1, 3);
        for (int i = 0; i < 2; i++) {
            free(hashes[i]);
            drawing_free(&d[i]);
        }
    }
}

struct scene {
    struct model model;
    struct plot plot;
    struct plot_cache cache;
    struct canvas canvas;
};

/* Noise between 1 and 1.1, but for one step. */
static void add_curve(struct scene *s, size_t count, size_t odd_step, double odd_value)
{
    struct random random = {s->plot.curves.len + 1};
    points p = {0};
    while (p.len < count)
        points_add(&p, (int64_t)p.len, p.len == odd_step ? odd_value : 1 + (double)random_below(&random, 100) / 1000);
    const struct series *const series = points_as_run(&s->model, &p);
    VEC_PUSH(&s->plot.curves, (struct curve){series, series->run->name, series->run->colour});
    s->plot.main_tag = series->tag;
}

static const struct drawing *draw(struct scene *s, int width, int height)
{
    s->canvas.pixels = (struct pixel_support){8, 16, 1};
    canvas_reset(&s->canvas, width, height);
    plot_cache_start_frame(&s->cache, INFINITY);
    chart_draw(canvas_area(&s->canvas), &s->plot, &s->cache, (struct chart_cursor){0}, 0);
    return s->canvas.insets.len ? s->canvas.insets.at[0].drawing : NULL;
}

static struct buffer figure_of(struct scene *s)
{
    struct figure figure = figure_start(1, 0, 0);
    struct buffer svg = {0};
    figure_add(&figure, &s->plot, &s->cache);
    figure_finish(&figure, NULL, &svg);
    return svg;
}

static void free_scene(struct scene *s)
{
    canvas_free(&s->canvas);
    plot_free(&s->plot);
    plot_cache_free(&s->cache);
    model_free(&s->model);
}

/* The highest point of the paths in the first run's colour, as shares of the chart's width and height. */
static void find_peak(const char *svg, double *x, double *y)
{
    char *at = strstr(strstr(svg, "<svg x="), "viewBox=\"0 0 ");
    const double width = strtod(at + strlen("viewBox=\"0 0 "), &at);
    const double height = strtod(at, &at);
    const char *const end = strstr(at, "</svg>");
    *y = 1;
    while ((at = strstr(at, "#0087d7")) && at < end) {
        long place[2] = {0};
        for (at = strstr(at, " d=\"") + strlen(" d=\""); *at != '"';) {
            const bool absolute = *at == 'M';
            at += *at == 'M' || *at == 'l';
            for (size_t i = 0; i < 2; i++)
                place[i] = strtol(at, &at, 10) + (absolute ? 0 : place[i]);
            at += *at == 'z';
            *x = (double)place[1] / height < *y ? (double)place[0] / width : *x;
            *y = fmin(*y, (double)place[1] / height);
        }
    }
}

TEST(one_step_of_many_shows_in_pixels_and_in_a_small_figure)
{
    static const double smoothings[] = {0, 0.99, AUTO_SMOOTHING};
    for (size_t curves = 1; curves <= 8; curves += 7) {
        struct scene s = {.plot.settings.clipping = CLIP_NOTHING};
        for (size_t i = 0; i < curves; i++)
            add_curve(&s, 100001, i ? SIZE_MAX : 25000, 2);
        for (size_t i = 0; i < 2 * COUNT_OF(smoothings); i++) {
            s.plot.settings.smoothing = smoothings[i / 2];
            s.plot.curves.at[0].line = i % 2;
            const struct drawing *const d = draw(&s, 100, 30);
            const struct raster r = raster_of(d, 0, d->height / 8, d->width, 6);
            int seen = 0;
            for (int j = 0; j < r.width * r.height; j++) {
                const bool on_curve = r.pixels[j].alpha > 35 && r.pixels[j].blue > r.pixels[j].red;
                assert_that(!on_curve || abs(j % r.width - d->width / 4) < 8, "%zu curves, case %zu", curves, i);
                seen += on_curve;
            }
            assert_that(seen >= r.height, "%zu curves, case %zu", curves, i);
            free(r.pixels);
            struct buffer svg = figure_of(&s);
            double x = 0;
            double y = 0;
            find_peak(svg.at, &x, &y);
            assert_that(fabs(x - 0.25) < 0.01 && y < 0.06 && svg.len < 100000, "%g, %g in %zu bytes", x, y, svg.len);
            buffer_free(&svg);
        }
        free_scene(&s);
    }
}

TEST(extreme_values_and_sizes_stay_finite)
{
    static const double values[] = {DBL_MAX, -DBL_MAX, DBL_TRUE_MIN, 0, NAN, INFINITY, -INFINITY};
    for (size_t i = 0; i < 12 * COUNT_OF(values); i++) {
        struct scene s = {.plot.settings = {.log_y = i % 2, .log_x = i % 4 == 3, .clipping = (enum clipping)(i % 3)}};
        add_curve(&s, i % 5 ? 40 : 1, i % 5 ? 20 : 0, values[i / 12]);
        const struct drawing *const d = draw(&s, 8 + (int)i % 30, 2 + (int)i % 7);
        for (size_t j = 0; d && j < d->vertices.len; j++)
            assert_that(isfinite(d->vertices.at[j].x + d->vertices.at[j].top + d->vertices.at[j].along), "case %zu", i);
        struct buffer svg = figure_of(&s);
        assert_that(!strstr(svg.at, "nan") && !strstr(svg.at, "inf"), "%s", svg.at);
        buffer_free(&svg);
        free_scene(&s);
    }
}
