#include "query/chart/trace.h"
#include "support/points.h"
#include "support/test.h"

enum { MOST_COLUMNS = 200 };

struct column {
    struct range values;
    uint32_t count;
    bool odd;
};

static void assert_trace_is_of(const struct trace *trace, const points *p, const struct trace_frame *frame)
{
    struct column expected[MOST_COLUMNS];
    struct column traced[MOST_COLUMNS];
    for (int c = 0; c < frame->columns; c++)
        expected[c] = traced[c] = (struct column){.values = EMPTY_RANGE};
    VEC_EACH (i, p) {
        const double x = x_axis_place(frame->x_axis, p->at[i].step, p->at[i].wall_time);
        const double y = p->at[i].value.real;
        const double at = scale_position(&frame->x, x) * (frame->columns - 1) + 0.5;
        if (!(at >= 0 && at < frame->columns))
            continue;
        struct column *const c = &expected[(int)at];
        if (isfinite(y) && (y > 0 || !frame->log_y)) {
            range_include(&c->values, y, y);
            c->count++;
        } else {
            c->odd = true;
        }
    }
    VEC_EACH (i, &trace->raw) {
        const struct stroke *const s = &trace->raw.at[i];
        assert_true(s->lo <= MIN(s->first, s->last) && s->hi >= MAX(s->first, s->last));
        if (s->column >= 0 && s->column < frame->columns) {
            range_include(&traced[s->column].values, s->lo, s->hi);
            traced[s->column].count += s->count;
        }
    }
    for (int c = 0; c < frame->columns; c++) {
        assert_memory_equal(&traced[c].values, &expected[c].values, sizeof(struct range));
        assert_int_equal(trace->off_scale.at[c] != 0, expected[c].odd);
        assert_true(traced[c].count == expected[c].count || (frame->log_y && expected[c].odd));
    }
}

TEST(each_column_covers_exactly_the_points_beneath_it)
{
    static const double odd[] = {NAN, INFINITY, -INFINITY, -5, 1e30};
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct random r = {seed};
        struct model m = {0};
        struct trace trace = {0};
        points p = {0};
        for (int64_t step = -5; p.len < 4000; step += random_one_in(&r, 500) ? 1000 : 1) {
            points_add(&p, step, random_one_in(&r, 300) ? RANDOM_PICK(&r, odd) : 1 + random_real(&r));
            VEC_LAST(&p).wall_time -= random_one_in(&r, 1000) ? 300 : 0;
        }
        struct log_file *const file = points_add_file(&m, "run", "file");
        const struct series *const s = points_store(&m, file, "loss", &p, &r, seed % 2 ? 30 : BLOCK_POINTS);
        for (int view = 0; view < 16; view++) {
            const double lo = 0.1 + pow(3000, random_real(&r));
            const struct trace_frame frame = {{view & 1, 1.7e9},
                                              {lo, lo + pow(50000, random_real(&r)), view & 2},
                                              2 + (int)random_below(&r, view & 4 ? 10 : MOST_COLUMNS - 1),
                                              view & 8};
            trace_build(&trace, &s->all, NULL, NULL, &frame);
            assert_trace_is_of(&trace, &p, &frame);
        }
        trace_free(&trace);
        VEC_FREE(&p);
        model_free(&m);
    }
}

TEST(a_one_step_spike_in_a_million_points_survives)
{
    struct model m = {0};
    struct trace trace = {0};
    points p = {0};
    while (p.len < 1000000)
        points_add(&p, (int64_t)p.len, p.len == 654321 ? 99 : 1);
    trace_build(&trace, &points_as_run(&m, &p)->all, NULL, NULL, &(struct trace_frame){.x = {0, 1e6}, .columns = 101});
    assert_int_equal(trace.raw.len, 101);
    VEC_EACH (i, &trace.raw)
        assert_true(trace.raw.at[i].lo == 1 && trace.raw.at[i].hi == (i == 65 ? 99 : 1));
    trace_free(&trace);
    model_free(&m);
}

TEST(steps_that_restart_without_end_leave_an_outline_with_their_spike)
{
    struct model m = {0};
    struct trace trace = {0};
    points p = {0};
    while (p.len < 100000)
        points_add(&p, (int64_t)p.len % 100, p.len == 4321 ? 99 : 1);
    const struct series *const s = points_as_run(&m, &p);
    trace_build(&trace, &s->all, series_current(s), NULL, &(struct trace_frame){.x = {0, 99}, .columns = 100});
    assert_in_range(trace.raw.len, 100, 1000);
    size_t spikes = 0;
    VEC_EACH (i, &trace.raw)
        spikes += trace.raw.at[i].hi == 99 && trace.raw.at[i].column == 21;
    assert_int_equal(spikes, 1);
    trace_free(&trace);
    model_free(&m);
}

TEST(nan_and_infinities_are_marked_and_the_smoothed_line_goes_on_after_them)
{
    static const double values[] = {1, 2, NAN, INFINITY, -INFINITY, 3, 4};
    static const uint8_t marks[] = {0, 0, OFF_NAN, OFF_PLUS_INFINITY, OFF_MINUS_INFINITY, 0, 0};
    struct model m = {0};
    struct trace trace = {0};
    struct smoothing smoothing = {0};
    points p = {0};
    while (p.len < COUNT_OF(values))
        points_add(&p, (int64_t)p.len, values[p.len]);
    const struct chain *const chain = &points_as_run(&m, &p)->all;
    smoothing_update(&smoothing, chain, 0.6, INFINITY);
    trace_build(&trace, chain, NULL, &smoothing, &(struct trace_frame){.x = {0, 6}, .columns = 7});
    assert_memory_equal(trace.off_scale.at, marks, sizeof marks);
    assert_int_equal(trace.smoothed.len, 4);
    VEC_EACH (i, &trace.smoothed)
        assert_int_equal(trace.smoothed.at[i].joined, i % 2);
    assert_true(fabs(trace.smoothed.at[2].first - 2.3265306) < 1e-6);
    VEC_FREE(&smoothing.blocks);
    trace_free(&trace);
    model_free(&m);
}

/* How far x is from the point; infinite if that is on the wrong side. */
static double gap_to(struct point point, double x, enum seek side)
{
    return (point.wall_time - x) * (int)side < 0 ? (double)INFINITY : fabs(point.wall_time - x);
}

TEST(the_cursor_finds_the_closest_point_even_where_the_clock_went_back)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        struct random r = {seed};
        struct model m = {0};
        points p = {0};
        double now = 0;
        while (p.len < 300) {
            VEC_PUSH(&p, (struct point){(int64_t)p.len, now, number_f64(0)});
            now += seed % 2 && random_one_in(&r, 50) ? -30 : random_real(&r);
        }
        struct log_file *const file = points_add_file(&m, "run", "file");
        const struct chain *const chain = &points_store(&m, file, "loss", &p, &r, 60)->all;
        for (int i = 0; i < 90; i++) {
            const enum seek side = (enum seek)(i % 3 - 1);
            const double x = 200 * random_real(&r) - 30;
            double least = INFINITY;
            VEC_EACH (j, &p)
                least = fmin(least, gap_to(p.at[j], x, side));
            uint64_t index;
            const bool found = x_axis_seek((struct x_axis){.by_time = true}, chain, x, side, &index);
            assert_that(found ? gap_to(p.at[index], x, side) == least : isinf(least), "seed %d", (int)seed);
        }
        VEC_FREE(&p);
        model_free(&m);
    }
}
