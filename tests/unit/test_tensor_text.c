/* Printing and measuring tensors. The expected text is what NumPy 2.4 prints, unless a test says otherwise. */
#include "query/tensor/tensor_stats.h"
#include "query/tensor/tensor_text.h"
#include "support/random.h"
#include "support/test.h"
#include "text/suggest.h"

#include <float.h>
#include <math.h>

#define SHAPE(...) ((struct shape){(const int64_t[]){__VA_ARGS__}, COUNT_OF(((const int64_t[]){__VA_ARGS__})), true})
#define TENSOR(dtype, shape, type, ...) \
    make(dtype, shape, (const type[]){__VA_ARGS__}, COUNT_OF(((const type[]){__VA_ARGS__})) * sizeof(type))

static struct tensor make(const char *dtype, struct shape shape, const void *data, size_t bytes)
{
    struct tensor t = {dtype_from_name(dtype), shape, .data = data};
    assert_true(shape_count(shape, &t.count));
    t.stored = bytes / dtype_info(t.dtype)->size;
    return t;
}

/* Valid until the next call. */
static const char *printed(struct tensor t)
{
    static struct buffer text;
    struct excerpt excerpt = {0};
    struct error err;
    assert_true(excerpt_read(&excerpt, &t, EXCERPT_USUAL, &err));
    buffer_truncate(&text, 0);
    excerpt_print(&text, &excerpt, 75);
    excerpt_free(&excerpt);
    return buffer_text(&text);
}

static struct tensor_stats measured(struct tensor t)
{
    struct tensor_stats stats;
    struct error err;
    assert_true(tensor_stats_compute(&stats, &t, NULL, &err));
    return stats;
}

static void assert_near(double got, double want)
{
    assert_that(fabs(got - want) <= fabs(want) * 1e-9, "%g is not %g", got, want);
}

TEST(floats_line_up_at_their_points)
{
    assert_string_equal(printed(TENSOR("float32", SHAPE(2, 2), float, 0.1F, -22.5F, 3, NAN)),
                        "[[  0.1 -22.5]\n [  3.    nan]]");
    assert_string_equal(printed(TENSOR("float64", SHAPE(2), double, 1.0 / 3, 2)), "[0.33333333 2.        ]");
    assert_string_equal(printed(TENSOR("float64", SHAPE(2), double, 1, -INFINITY)), "[  1. -inf]");
    assert_string_equal(printed(TENSOR("float16", SHAPE(2), uint16_t, 0x2E66, 0x3C00)), "[0.1 1. ]");
}

TEST(a_wide_range_gets_exponents)
{
    assert_string_equal(printed(TENSOR("float64", SHAPE(2), double, 1, 2000)), "[1.e+00 2.e+03]");
    assert_string_equal(printed(TENSOR("float64", SHAPE(2), double, -1.5e-5, 1e300)), "[-1.5e-005  1.0e+300]");
    assert_string_equal(printed(TENSOR("float32", SHAPE(1), float, -2464144.8F)), "[-2.4641448e+06]");
    assert_string_equal(printed(TENSOR("float64", SHAPE(1), double, -2464144.8)), "[-2464144.8]");
}

TEST(a_scalar_has_every_digit)
{
    assert_string_equal(printed(TENSOR("float64", SCALAR_SHAPE, double, 1.0 / 3)), "0.3333333333333333");
    assert_string_equal(printed(TENSOR("float32", SCALAR_SHAPE, float, 2)), "2.0");
    assert_string_equal(printed(TENSOR("float32", SCALAR_SHAPE, float, 1e-8F)), "1e-08");
    assert_string_equal(printed(TENSOR("float32", SCALAR_SHAPE, float, 3e7F)), "3e+07");
    assert_string_equal(printed(TENSOR("complex64", SCALAR_SHAPE, float, 1, 2.5F)), "(1+2.5j)");
    assert_string_equal(printed(TENSOR("bool", SCALAR_SHAPE, uint8_t, 1)), "True");
}

TEST(other_types)
{
    const struct bytes words[] = {bytes_of("it's"), bytes_of("\x1b\xff\\\n")};
    assert_string_equal(printed(TENSOR("bool", SHAPE(2), uint8_t, 1, 1)), "[ True  True]");
    assert_string_equal(printed(TENSOR("int8", SHAPE(2, 1, 1), int8_t, -128, 7)), "[[[-128]]\n\n [[   7]]]");
    assert_string_equal(printed(TENSOR("complex64", SHAPE(2), float, 1, 2, 0.5F, -0.25F)), "[1. +2.j   0.5-0.25j]");
    assert_string_equal(printed(TENSOR("int32", SHAPE(0, 3), int32_t, 0)), "[]");
    assert_string_equal(printed((struct tensor){DTYPE_STRING, SHAPE(2), 2, 2, .strings = words}),
                        "[b\"it's\" b'\\x1b\\xff\\\\\\n']");
}

TEST(long_rows_wrap_and_large_tensors_lose_their_middle)
{
    int32_t counting[1200];
    for (int i = 0; i < 1200; i++)
        counting[i] = i;
    assert_string_equal(printed(make("int32", SHAPE(26), counting, 26 * sizeof *counting)),
                        "[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23\n 24 25]");
    assert_string_equal(printed(make("int32", SHAPE(40, 30), counting, sizeof counting)),
                        "[[   0    1    2 ...   27   28   29]\n"
                        " [  30   31   32 ...   57   58   59]\n"
                        " [  60   61   62 ...   87   88   89]\n"
                        " ...\n"
                        " [1110 1111 1112 ... 1137 1138 1139]\n"
                        " [1140 1141 1142 ... 1167 1168 1169]\n"
                        " [1170 1171 1172 ... 1197 1198 1199]]");
}

/* NumPy would print all of it, since no axis is long. */
TEST(many_short_axes_still_print_briefly)
{
    int64_t sizes[60];
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        sizes[i] = 2;
    const char *const text = printed(TENSOR("int8", ((struct shape){sizes, COUNT_OF(sizes), true}), int8_t, 1, 2));
    assert_contains(text, "[[[1");
    assert_contains(text, "...]");
    assert_true(strlen(text) < 1000000);
}

TEST(elements_that_only_repeat_are_counted_without_being_read)
{
    const struct tensor t = TENSOR("float32", SHAPE(INT64_C(1) << 60), float, NAN, -1, 3);
    const struct tensor_stats s = measured(t);
    assert_string_equal(printed(t), "[nan -1.  3. ...  3.  3.  3.]");
    assert_int_equal(s.nan, 1);
    assert_int_equal(s.bins[0], 1);
    assert_int_equal(s.bins[STATS_BINS - 1], t.count - 2);
    assert_near(s.mean, 3);
    assert_near(s.deviation, 4 * 0x1p-30);
    assert_int_equal(measured((struct tensor){DTYPE_INT32, t.shape, t.count}).zero, t.count);
}

TEST(statistics_are_over_the_finite_elements)
{
    const struct tensor_stats s = measured(TENSOR("float32", SHAPE(7), float, 0, INFINITY, 4, NAN, -INFINITY, 4, 0));
    assert_true(s.finite == 4 && s.nan == 1 && s.infinite == 2 && s.zero == 2);
    assert_true(s.min.real == 0 && s.max.real == 4 && s.mean == 2 && s.deviation == 2);
    assert_int_equal(measured(TENSOR("float32", SHAPE(2), float, NAN, NAN)).finite, 0);
    assert_near(measured(TENSOR("complex64", SHAPE(2), float, 3, 4, 0, -1)).mean, 3);
}

TEST(statistics_survive_the_ends_of_each_type)
{
    struct tensor_stats s = measured(TENSOR("float64", SHAPE(4), double, DBL_MAX, DBL_MAX, DBL_MAX, -DBL_MAX));
    assert_near(s.mean, DBL_MAX / 2);
    assert_near(s.deviation, DBL_MAX * sqrt(0.75));
    assert_near(measured(TENSOR("float64", SHAPE(2), double, 1e12, 1e12 + 1)).deviation, 0.5);
    s = measured(TENSOR("uint64", SHAPE(3), uint64_t, UINT64_MAX - 1, UINT64_MAX, UINT64_MAX - 2));
    assert_true(s.min.natural == UINT64_MAX - 2 && s.max.natural == UINT64_MAX);
}

TEST(a_large_narrow_tensor_measures_as_its_wide_copy_does)
{
    enum { COUNT = 100000 };
    static uint16_t narrow[COUNT];
    static uint32_t wide[COUNT];
    struct random r = {3};
    for (size_t i = 0; i < COUNT; i++) {
        narrow[i] = (uint16_t)random_bits(&r);
        wide[i] = (uint32_t)narrow[i] << 16;
    }
    const struct tensor_stats a = measured(make("bfloat16", SHAPE(COUNT), narrow, sizeof narrow));
    const struct tensor_stats b = measured(make("float32", SHAPE(COUNT), wide, sizeof wide));
    assert_true(a.nan > 0 && a.nan == b.nan && a.mean == b.mean && a.deviation == b.deviation);
    assert_memory_equal(a.bins, b.bins, sizeof a.bins);
}

TEST(one_element_in_a_million_shows_in_the_histogram)
{
    struct buffer text = {0};
    const struct tensor_stats s = measured(TENSOR("int32", SHAPE(1000000), int32_t, 3, 0));
    tensor_stats_draw(&text, &s, 8);
    assert_string_equal(buffer_text(&text), "██\n██\n██\n██    ▁▁\n0      3\n");
    buffer_free(&text);
}

static void assert_suggests(const char *wanted, const char *expected)
{
    static const char *const names[] = {"kl_term", "cost", "hidden/dense/kernel/Adam", "hidden/dense/kernel", "cost"};
    struct suggestions s = {bytes_of(wanted)};
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        suggest_offer(&s, bytes_of(names[i]));
    suggest_describe(&text, &s);
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
}

TEST(the_nearest_names)
{
    assert_suggests("kl_trem", "kl_term");
    assert_suggests("COST", "cost");
    assert_suggests("dense/kernal", "hidden/dense/kernel");
    assert_suggests("kernel", "hidden/dense/kernel or hidden/dense/kernel/Adam");
    assert_suggests("accuracy", "");
}
