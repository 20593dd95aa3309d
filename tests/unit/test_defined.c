/* The language of --define, and its series as points arrive. */
#include "data/definition.h"
#include "model/defined/defined.h"
#include "model/defined/window.h"
#include "support/points.h"
#include "support/test.h"

#include <math.h>

static void define(struct model *m, const char *text)
{
    struct map texts = {0};
    map_put_const(&texts, map_key(name_of("d")), name_format("d=%s", text));
    model_define(m, &texts);
    model_settle(m);
    map_free(&texts);
}

static void describe(struct buffer *out, const struct run *run, int digits)
{
    const struct series *const s = run_series(run, name_of("d"), KIND_SCALAR);
    buffer_truncate(out, 0);
    for (uint64_t i = 0; s && i < series_count(s); i++) {
        const struct point p = series_point(s, i);
        const double value = number_real(p.value);
        buffer_printf(out, "%s%d:%.*g", i ? " " : "", (int)p.step, digits, isnan(value) ? (double)NAN : value);
    }
}

static void store(struct model *m, struct log_file *file, const char *tag, int every, const double *values, int count)
{
    points p = {0};
    for (int i = 0; i < count; i++)
        points_add(&p, (int64_t)(i + 1) * every, values[i]);
    points_store(m, file, tag, &p, NULL, BLOCK_POINTS);
    VEC_FREE(&p);
}

TEST(expressions_have_the_values_that_a_calculator_gives)
{
    static const char *const cases[][2] = {
        {"loss", "1:4 2:2 3:3 4:1"},
        {"1 + 2 * loss ^ 2", "1:33 2:9 3:19 4:3"},
        {"-loss ** 2 / 2 / 2", "1:-4 2:-1 3:-2.25 4:-0.25"},
        {"2 ^ 3 ^ 2 - loss - 1e+2", "1:408 2:410 3:409 4:411"},
        {"sqrt(abs(-loss)) * log(exp(2))", "1:4 2:2.828 3:3.464 4:2"},
        {"val/loss - loss", "2:4 4:7"},
        {"max(loss, 2.5) + min(loss, step)", "1:5 2:4.5 3:6 4:3.5"},
        {"mean(loss, 2)", "1:4 2:3 3:2.5 4:2"},
        {"val/loss - mean(loss, 2)", "2:3 4:6"},
        {"best(loss)", "1:4 2:2 3:2 4:1"},
        {"best(-loss)", "1:-4 2:-2 3:-2 4:-1"},
        {"max('top 1 acc')", "1:1 2:1 3:3"},
        {"\"top 1 acc\" * 2", "1:2 2:nan 3:6"},
        {"diff(loss)", "2:-2 3:1 4:-2"},
        {"diff(val/loss)", "4:2"},
        {"rate(step)", "2:4 3:4 4:4"},
        {"loss / 0", "1:inf 2:inf 3:inf 4:inf"},
        {"loss + missing", ""},
    };
    struct model m = {0};
    struct buffer text = {0};
    struct log_file *const file = points_add_file(&m, "run", "run");
    store(&m, file, "loss", 1, (const double[]){4, 2, 3, 1}, 4);
    store(&m, file, "val/loss", 2, (const double[]){6, 8}, 2);
    store(&m, file, "top 1 acc", 1, (const double[]){1, NAN, 3}, 3);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        define(&m, cases[i][0]);
        describe(&text, file->run, 4);
        assert_that(strcmp(buffer_text(&text), cases[i][1]) == 0, "%s gave %s", cases[i][0], buffer_text(&text));
    }
    buffer_free(&text);
    model_free(&m);
}

TEST(an_expression_without_a_tag_has_one_point_for_a_step)
{
    struct model m = {0};
    struct buffer text = {0};
    points p = {0};
    for (int i = 0; i < 6; i++)
        VEC_PUSH(&p, (struct point){i / 2, i, number_f64(1)});
    const struct run *const run = points_as_run(&m, &p)->run;
    define(&m, "rate(step)");
    describe(&text, run, 4);
    assert_string_equal(buffer_text(&text), "1:0.5 2:0.5");
    buffer_free(&text);
    model_free(&m);
}

TEST(a_mistake_is_refused_with_its_place)
{
    static const char *const cases[][2] = {
        {"exp(loss)", "write NAME=EXPRESSION"},
        {"d=exp(loss", "at the end: a ) is missing"},
        {"d=loss)", "column 7, at ')': there is no ("},
        {"d=loss * * 2", "column 10, at '* 2': a tag, a number or a ( is missing"},
        {"d=top 1", "column 7, at '1': an operator is missing"},
        {"d=sin(loss)", "column 3, at 'sin(loss)': the functions are"},
        {"d=mean(loss)", "write mean(x, N)"},
        {"d=mean(loss, 0.5)", "column 14, at '0.5)': mean takes a whole number"},
        {"d=exp(loss, 2)", "it takes one argument"},
        {"d=best(width)", "write min(x) or max(x)"},
        {"d='loss", "the quotes are not closed"},
        {"d=“loss”", "curly"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct definition d;
        struct error err = {0};
        assert_false(definition_parse(&d, bytes_of(cases[i][0]), &err));
        assert_contains(err.text, cases[i][1]);
    }
}

TEST(depth_and_length_are_limited)
{
    static const char *const cases[][2] = {{"(", "nested too deeply"}, {"-", "nested too deeply"}, {"1 + ", "terms"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer text = {0};
        struct definition d;
        struct error err = {0};
        buffer_puts(&text, "d=");
        buffer_repeat(&text, cases[i][0], 10000);
        assert_false(definition_parse(&d, buffer_bytes(&text), &err));
        assert_contains(err.text, cases[i][1]);
        buffer_free(&text);
    }
}

TEST(a_mean_forgets_what_has_left_its_window)
{
    enum { COUNT = 60 };
    struct random r = {1};
    double values[COUNT];
    for (size_t width = 1; width < 12; width++) {
        struct window w = {0};
        for (size_t i = 0; i < COUNT; i++) {
            values[i] = i == 20 ? 1e300 : i == 40 ? (double)NAN : (double)random_below(&r, 100);
            double sum = 0;
            for (size_t j = i + 1 - MIN(width, i + 1); j <= i; j++)
                sum += values[j];
            const double mean = window_add(&w, width, values[i]);
            assert_true(isnan(sum) ? isnan(mean) : mean == sum / (double)MIN(width, i + 1));
        }
        window_free(&w);
    }
}

/* The tags arrive out of step with each other, and now and then the job goes back to a checkpoint. */
TEST(following_derives_what_loading_does)
{
    static const char *const texts[] = {"a - mean(b, 5)", "diff(a) * best(-b_loss) + step", "rate(b) + min(a)"};
    static const char *const tags[] = {"a", "b", "b_loss"};
    static const int intervals[] = {1, 7, 3};
    struct buffer followed = {0};
    struct buffer loaded = {0};
    for (uint64_t seed = 0; seed < 60; seed++) {
        struct random r = {seed};
        struct model live = {0};
        struct model whole = {0};
        struct log_file *const file = points_add_file(&live, "run", "run");
        struct log_file *const same = points_add_file(&whole, "run", "run");
        points all[COUNT_OF(tags)] = {0};
        int64_t steps[COUNT_OF(tags)] = {0};
        define(&live, texts[seed % COUNT_OF(texts)]);
        for (int round = 0; round < 60; round++) {
            const size_t t = round < 3 ? (size_t)round : random_below(&r, COUNT_OF(tags));
            const size_t from = all[t].len;
            steps[t] = random_one_in(&r, 20) ? steps[t] / 2 : steps[t];
            for (size_t count = 2 + random_below(&r, 40 / (size_t)intervals[t]); count; count--)
                points_add(&all[t], steps[t] += intervals[t], (double)random_below(&r, 100));
            points_store(&live, file, tags[t], &(points){.at = all[t].at + from, .len = all[t].len - from}, &r, 10);
        }
        for (size_t t = 0; t < COUNT_OF(tags); t++) {
            points_store(&whole, same, tags[t], &all[t], NULL, BLOCK_POINTS);
            VEC_FREE(&all[t]);
        }
        define(&whole, texts[seed % COUNT_OF(texts)]);
        describe(&followed, file->run, 17);
        describe(&loaded, same->run, 17);
        assert_true(loaded.len > 0);
        assert_string_equal(buffer_text(&followed), buffer_text(&loaded));
        model_free(&live);
        model_free(&whole);
    }
    buffer_free(&followed);
    buffer_free(&loaded);
}
