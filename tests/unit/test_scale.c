#include "query/chart/scale.h"
#include "support/random.h"
#include "support/test.h"

#include <float.h>
#include <time.h>

static void assert_ticks(struct scale s, enum tick_style style, int most, const char *expected)
{
    struct ticks ticks;
    struct buffer all = {0};
    scale_ticks(&s, style, most, &ticks);
    for (int i = 0; i < ticks.count; i++)
        buffer_printf(&all, i ? " %s" : "%s", ticks.labels[i].text);
    assert_string_equal(buffer_text(&all), expected);
    buffer_free(&all);
}

TEST(ticks_are_round)
{
    assert_ticks((struct scale){0, 1}, TICKS_REAL, 5, "0 0.2 0.4 0.6 0.8 1.0");
    assert_ticks((struct scale){-0.31, 0.12}, TICKS_REAL, 5, "-0.3 -0.2 -0.1 0 0.1");
    assert_ticks((struct scale){1.00001, 1.00003}, TICKS_REAL, 3, "1.00001 1.00002 1.00003");
    assert_ticks((struct scale){0, 4e-9}, TICKS_REAL, 2, "0 2e-9 4e-9");
    assert_ticks((struct scale){-DBL_MAX, DBL_MAX}, TICKS_REAL, 4, "-1e308 0 1e308");
    assert_ticks((struct scale){0.001, 10, true}, TICKS_REAL, 5, "0.001 0.01 0.1 1 10");
    assert_ticks((struct scale){1, 10, true}, TICKS_REAL, 5, "1 2 5 10");
}

TEST(the_ticks_of_an_axis_share_one_format)
{
    assert_ticks((struct scale){0, 0.0021}, TICKS_REAL, 5, "0 0.0005 0.0010 0.0015 0.0020");
    assert_ticks((struct scale){0, 1.6e-4}, TICKS_REAL, 4, "0 0.5e-4 1.0e-4 1.5e-4");
    assert_ticks((struct scale){0, 16000}, TICKS_WHOLE, 4, "0 5k 10k 15k");
}

TEST(a_scale_that_is_fitted_to_rows_has_its_ticks_equally_many_rows_apart)
{
    enum { DOTS = 4 };
    struct random r = {1};
    for (int i = 0; i < 5000; i++) {
        const int rows = 6 + (int)random_below(&r, 60);
        const double span = pow(10, 8 * random_real(&r) - 4);
        const double lo = span * (20 * random_real(&r) - 5);
        const struct scale s = scale_fit_rows((struct scale){lo, lo + span}, rows, DOTS);
        struct ticks t;
        scale_ticks(&s, TICKS_REAL, rows / 2, &t);
        assert_that(s.lo <= lo && s.hi >= lo + span && s.hi - s.lo < 1.5 * span, "%g to %g in %d", lo, lo + span, rows);
        assert_that(t.count >= 2 && (lo < 0 || s.lo >= 0), "%g to %g in %d", lo, lo + span, rows);
        const double apart = (t.at[1] - t.at[0]) / (s.hi - s.lo) * (rows * DOTS - 1) / DOTS;
        assert_that(fabs(apart - round(apart)) < 1e-6, "%g to %g in %d: %g", lo, lo + span, rows, apart);
    }
}

TEST(steps_are_whole)
{
    assert_ticks((struct scale){0, 999}, TICKS_WHOLE, 4, "0 500");
    assert_ticks((struct scale){248.5, 251.2}, TICKS_WHOLE, 10, "249 250 251");
    assert_ticks((struct scale){0, 1e6}, TICKS_WHOLE, 2, "0 0.5M 1.0M");
    assert_ticks((struct scale){9999999, 10000001}, TICKS_WHOLE, 5, "9999999 10000000 10000001");
}

TEST(times_fall_on_round_times_in_the_local_zone)
{
    setenv("TZ", "IST-5:30", 1);
    tzset();
    assert_ticks((struct scale){0, 3600}, TICKS_DURATION, 4, "0 15m 30m 45m 1h");
    assert_ticks((struct scale){0, 4 * 3600}, TICKS_CLOCK, 4, "06:00 07:00 08:00 09:00");
}

static double any_magnitude(struct random *r)
{
    static const double edges[] = {0, DBL_MAX, DBL_MIN, DBL_TRUE_MIN, 1, 0x1p53, 0x1p63};
    const double power = random_one_in(r, 3) ? 600 * random_real(r) - 300 : 24 * random_real(r) - 8;
    return random_one_in(r, 10) ? RANDOM_PICK(r, edges) : pow(10, power);
}

static double read_label(const char *text)
{
    static const char prefixes[] = "kMGT";
    char *end;
    const double value = strtod(text, &end);
    return *end ? value * pow(1000, (double)(strchr(prefixes, *end) - prefixes + 1)) : value;
}

static void assert_sound_ticks(const struct scale *s, enum tick_style style, int most)
{
    struct ticks t;
    scale_ticks(s, style, most, &t);
    assert_that(t.count <= most + 2, "%d ticks from %a to %a", t.count, s->lo, s->hi);
    for (int i = 0; i < t.count; i++) {
        const double position = scale_position(s, t.at[i]);
        assert_true(position > -0.001 && position < 1.001 && (int)strlen(t.labels[i].text) <= t.width);
        assert_true(style != TICKS_WHOLE || t.at[i] == floor(t.at[i]));
        if (i == 0 || style > TICKS_WHOLE)
            continue;
        const double gap = t.at[i] - t.at[i - 1];
        assert_that(gap > 0 && fabs(read_label(t.labels[i].text) - t.at[i]) <= gap / 4, "%.17g as %s after %s", t.at[i],
                    t.labels[i].text, t.labels[i - 1].text);
    }
}

TEST(any_range_gets_a_usable_scale_with_true_labels)
{
    struct random r = {1};
    for (int i = 0; i < 30000; i++) {
        const bool log = random_one_in(&r, 3);
        const double lo = any_magnitude(&r) * (!log && random_one_in(&r, 3) ? -1 : 1);
        const double width = random_one_in(&r, 2) ? any_magnitude(&r) : fabs(lo) * pow(10, -17 * random_real(&r));
        const double hi = fmin(lo + width, DBL_MAX);
        const struct scale s = scale_around(lo, hi, log, i % 2 ? 0.03 : 0);
        const double middle = scale_position(&s, scale_value(&s, 0.5));
        assert_that(isfinite(s.lo) && isfinite(s.hi) && s.lo < s.hi && fabs(middle - 0.5) < 0.2,
                    "log %d: %.17g to %.17g gave %.17g to %.17g", log, lo, hi, s.lo, s.hi);
        assert_that((log && lo == 0) || (s.lo <= lo && s.hi >= hi), "log %d: %.17g to %.17g", log, lo, hi);
        assert_sound_ticks(&s, (enum tick_style)(i / 2 % 4), 1 + (int)random_below(&r, 12));
    }
}

TEST(a_margin_never_takes_a_positive_range_below_zero)
{
    assert_true(scale_around(0.001, 10, false, 0.03).lo == 0);
    assert_true(scale_around(-0.001, 10, false, 0.03).lo < -0.1);
    assert_true(scale_around(INFINITY, -INFINITY, false, 0.03).hi == 1);
}
