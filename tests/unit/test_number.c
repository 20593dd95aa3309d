#include "base/human.h"
#include "support/random.h"
#include "support/test.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#define assert_label(label, expected) assert_string_equal((label).text, expected)

TEST(numbers_print_as_they_were_written)
{
    assert_label(human_exact(number_f32(0.1F)), "0.1");
    assert_label(human_exact(number_f64((double)0.1F)), "0.10000000149011612");
    assert_label(human_exact(number_f32(16777216)), "16777216");
    assert_label(human_exact(number_f32(FLT_MAX)), "3.4028235e+38");
    assert_label(human_exact(number_f64(1700000000.25)), "1700000000.25");
    assert_label(human_exact(number_f64(0.0001)), "0.0001");
    assert_label(human_exact(number_f64(0.00001)), "1e-05");
    assert_label(human_exact(number_f64(1e16)), "1e+16");
    assert_label(human_exact(number_f64(-DBL_TRUE_MIN)), "-5e-324");
    assert_label(human_exact(number_f64(-0.0)), "-0");
    assert_label(human_exact(number_f64(-(double)NAN)), "NaN");
    assert_label(human_exact(number_f32(-INFINITY)), "-Infinity");
    assert_label(human_exact(number_i64(INT64_MIN)), "-9223372036854775808");
    assert_label(human_exact(number_u64(UINT64_MAX)), "18446744073709551615");
}

static bool reads_back(const char *text, struct number n)
{
    return (n.type == NUMBER_F32 ? (double)strtof(text, NULL) : strtod(text, NULL)) == n.real;
}

static int significant_digits(const char *text)
{
    int seen = 0;
    int significant = 0;
    for (text += strspn(text, "-0."); *text && *text != 'e'; text++) {
        seen += *text != '.';
        significant = *text > '0' ? seen : significant;
    }
    return significant;
}

static void assert_shortest(struct number n)
{
    if (!isfinite(n.real))
        return;
    const struct label l = human_exact(n);
    const int digits = significant_digits(l.text);
    char shorter[400];
    snprintf(shorter, sizeof shorter, "%.*e", CLAMP(digits - 2, 0, 20), n.real);
    assert_that(reads_back(l.text, n), "%a as %s", n.real, l.text);
    assert_that(digits <= 1 || !reads_back(shorter, n), "%s where %s would do", l.text, shorter);
}

TEST(floats_read_back_from_the_fewest_digits)
{
    struct random r = {1};
    for (int i = 0; i < 20000; i++) {
        const uint64_t bits = random_bits(&r);
        const double usual = ldexp(random_real(&r), (int)(bits % 140) - 80);
        const double short_decimal = (double)(bits % 1000) * pow(10, i % 40 - 20);
        const double values[] = {load_f64(&bits), (double)load_f32(&bits), usual, short_decimal};
        for (size_t j = 0; j < COUNT_OF(values); j++) {
            assert_shortest(number_f64(values[j]));
            assert_shortest(number_f32((float)values[j]));
        }
    }
}

/* The gap to the neighbour below is half that to the one above. */
TEST(powers_of_two_and_their_neighbours_read_back)
{
    for (int power = DBL_MIN_EXP - DBL_MANT_DIG; power < DBL_MAX_EXP; power++) {
        const double value = ldexp(1, power);
        assert_shortest(number_f64(value));
        assert_shortest(number_f64(nextafter(value, 0)));
        assert_shortest(number_f32((float)value));
        assert_shortest(number_f32(nextafterf((float)value, 0)));
    }
}

TEST(quantities_for_people)
{
    assert_label(human_real(0.093149, 3), "0.0931");
    assert_label(human_real(1234.4, 3), "1234");
    assert_label(human_real(1.5e-7, 3), "1.5e-7");
    assert_label(human_count(99999), "99999");
    assert_label(human_count(999600), "1M");
    assert_label(human_count(INT64_MIN), "-9.22E");
    assert_label(human_grouped(UINT64_MAX), "18,446,744,073,709,551,615");
    assert_label(human_plural(1, "run"), "1 run");
    assert_label(human_plural(1200, "run"), "1,200 runs");
    assert_label(human_bytes(1500), "1.5 kB");
    assert_label(human_age(-5), "0s");
    assert_label(human_age(7300), "2h");
    assert_label(human_age(NAN), "?");
    assert_label(human_duration(59.96), "1m");
    assert_label(human_duration(11100), "3h05m");
    assert_label(human_time(1e300, "%Y"), "?");
}

static void assert_column(int digits, const double values[3], const char *expected)
{
    struct real_column column = {digits};
    char text[200];
    for (int i = 0; i < 3; i++)
        real_column_add(&column, values[i]);
    snprintf(text, sizeof text, "%s %s %s", real_column_label(&column, values[0]).text,
             real_column_label(&column, values[1]).text, real_column_label(&column, values[2]).text);
    assert_string_equal(text, expected);
}

TEST(numbers_in_a_column_share_a_format)
{
    assert_column(4, (double[]){0.5, 0.093125, 2}, "0.50000 0.09312 2.00000");
    assert_column(4, (double[]){32, 128, 0}, "32 128 0");
    assert_column(6, (double[]){0.1, 0.003, -1}, "0.100 0.003 -1.000");
    assert_column(6, (double[]){0.1, 1e-7, 0}, "1e-1 1e-7 0");
    assert_column(3, (double[]){1.25e9, 0.5, (double)NAN}, "1.25e9 5.00e-1 NaN");
    assert_label(human_count_among(9472, 99999), "9472");
    assert_label(human_count_among(9472, 100000), "9.5k");
    assert_label(human_count_among(999999, 999999), "1.0M");
    assert_label(human_count_among(UINT64_MAX, UINT64_MAX), "18.4E");
}

TEST(a_whole_number_is_all_of_its_text_and_within_bounds)
{
    int64_t value;
    assert_true(number_parse_whole(bytes_at("-129", 3), -12, 12, &value) && value == -12);
    assert_true(number_parse_whole(bytes_of("9223372036854775807"), 0, INT64_MAX, &value) && value == INT64_MAX);
    static const char *const refused[] = {"", "-1", "1.0", "1 ", "0x1", "9223372036854775808"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_that(!number_parse_whole(bytes_of(refused[i]), 0, INT64_MAX, &value), "'%s'", refused[i]);
    assert_false(number_parse_whole(bytes_of("13"), 0, 12, &value));
    assert_false(number_parse_whole(bytes_at("1\0", 2), 0, 12, &value));
}
