/* From the bytes of a log to the numbers in the model. */
#include "base/human.h"
#include "base/limits.h"
#include "format/tfrecord/record.h"
#include "support/events.h"
#include "support/loaded.h"
#include "support/points.h"
#include "support/test.h"

#include <math.h>

static struct label value_at(const struct loaded *l, const char *tag, uint64_t index)
{
    assert_that(index < count_scalars(l, ".", tag), "%s lacks a point", tag);
    return human_exact(series_point(find_series(l, ".", tag, KIND_SCALAR), index).value);
}

static void log_tensor(struct buffer *log, const char *tag, int64_t step, const char *plugin, struct buffer *tensor)
{
    log_value(log, tag, step, plugin, FORM_TENSOR, buffer_bytes(tensor));
    buffer_free(tensor);
}

TEST(every_encoding_joins_one_series_and_float64_stays_float64)
{
    enum { REPEATS = 3 };
    struct buffer log = {0};
    for (int i = 0; i < ENCODING_COUNT * REPEATS; i++)
        log_scalar(&log, (enum encoding)(i / REPEATS), "loss", i - 2, 0.1 * i);
    struct loaded *const l = load_log(&log);
    assert_int_equal(count_scalars(l, ".", "loss"), ENCODING_COUNT * REPEATS);
    for (int i = 0; i < ENCODING_COUNT * REPEATS; i++) {
        const struct number value = i / REPEATS == ENCODING_DOUBLE ? number_f64(0.1 * i) : number_f32((float)(0.1 * i));
        assert_true(point_equal(series_point(find_series(l, ".", "loss", KIND_SCALAR), (uint64_t)i),
                                (struct point){i - 2, time_of_step(i - 2), value}));
    }
    load_end(l);
    buffer_free(&log);
}

TEST(every_real_dtype_as_raw_content_and_as_a_list)
{
    /* The bits are sign-extended, as in a list of varints. */
    static const struct {
        const char *dtype;
        int64_t bits;
        const char *expected;
    } cases[] = {
        {"float32", 0x3DCCCCCD, "0.1"},
        {"float64", 0x3FD3333333333334, "0.30000000000000004"},
        {"float16", 0x3C00, "1"},
        {"float16", 0xFBFF, "-65504"},
        {"float16", 0x0001, "5.9604645e-08"},
        {"float16", 0x7C00, "Infinity"},
        {"float16", 0x7E00, "NaN"},
        {"bfloat16", 0xBFC0, "-1.5"},
        {"float8_e5m2", 0x7B, "57344"},
        {"float8_e5m2", 0xFC, "-Infinity"},
        {"float8_e4m3fn", 0x7E, "448"},
        {"float8_e4m3fn", 0x7F, "NaN"},
        {"float8_e4m3fnuz", 0x7F, "240"},
        {"float8_e4m3fnuz", 0x80, "NaN"},
        {"float8_e4m3b11fnuz", 0x7F, "30"},
        {"float8_e5m2fnuz", 0x7F, "57344"},
        {"float4_e2m1fn", 0xF, "-6"},
        {"int8", -128, "-128"},
        {"int16", -300, "-300"},
        {"int32", INT32_MIN, "-2147483648"},
        {"int64", INT64_MAX, "9223372036854775807"},
        {"uint8", 255, "255"},
        {"uint16", 65535, "65535"},
        {"uint32", UINT32_MAX, "4294967295"},
        {"uint64", -1, "18446744073709551615"},
        {"bool", 1, "1"},
        {"qint8", -1, "-1"},
        {"quint8", 200, "200"},
        {"qint16", -2, "-2"},
        {"quint16", 40000, "40000"},
        {"qint32", -3, "-3"},
        {"int4", -8, "-8"},
        {"uint4", 15, "15"},
        {"int2", -2, "-2"},
        {"uint2", 3, "3"},
    };
    struct buffer log = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const enum dtype dtype = dtype_from_name(cases[i].dtype);
        const struct dtype_info *const info = dtype_info(dtype);
        const struct bytes raw = bytes_at(&cases[i].bits, info->size);
        uint8_t digits[VARINT_MAX];
        const struct bytes varint = bytes_at(digits, (size_t)(varint_put(digits, (uint64_t)cases[i].bits) - digits));
        struct buffer tensor = {0};
        tensor_append(&tensor, dtype, TENSOR_CONTENT_FIELD, raw);
        log_tensor(&log, "raw", (int64_t)i, "scalars", &tensor);
        tensor_append(&tensor, dtype, info->field, info->class == CLASS_FLOAT && info->size != 2 ? raw : varint);
        log_tensor(&log, "listed", (int64_t)i, "scalars", &tensor);
        wire_put_number(&tensor, 1, dtype);
        log_tensor(&log, "omitted", (int64_t)i, "scalars", &tensor);
    }
    struct loaded *const l = load_log(&log);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(value_at(l, "raw", i).text, cases[i].expected);
        assert_string_equal(value_at(l, "listed", i).text, cases[i].expected);
        assert_string_equal(value_at(l, "omitted", i).text, "0");
    }
    load_end(l);
    buffer_free(&log);
}

TEST(a_plugin_named_once_holds_for_the_tag_and_one_tag_can_have_two_kinds)
{
    struct buffer log = {0};
    struct buffer tensor = {0};
    for (int step = 0; step < 3; step++)
        log_scalar(&log, ENCODING_UNNAMED, "x", step, 1);
    tensor_append(&tensor, DTYPE_FLOAT32, TENSOR_CONTENT_FIELD, bytes_of("1234"));
    log_tensor(&log, "x", 3, "custom", &tensor);
    log_scalar(&log, ENCODING_UNNAMED, "x", 4, 1);
    log_value(&log, "x", 5, NULL, FORM_HISTOGRAM, bytes_of(""));
    struct loaded *const l = load_log(&log);
    assert_int_equal(count_scalars(l, ".", "x"), 3);
    assert_int_equal(series_count(find_series(l, ".", "x", KIND_OTHER)), 2);
    assert_int_equal(series_count(find_series(l, ".", "x", KIND_HISTOGRAM)), 1);
    load_end(l);
    buffer_free(&log);
}

TEST(a_record_with_good_checksums_and_bad_content_costs_only_itself)
{
    struct buffer log = {0};
    struct buffer long_tag = {0};
    buffer_repeat(&long_tag, "t", LIMIT_NAME_BYTES + 1);
    record_write(&log, bytes_of("\xff"));
    log_event(&log, 1, EVENT_SUMMARY, bytes_of("\x0a\x7f"));
    log_scalar(&log, ENCODING_SIMPLE, buffer_text(&long_tag), 2, 1);
    log_scalar(&log, ENCODING_SIMPLE, "caf\xe9", 3, NAN);
    struct loaded *const l = load_log(&log);
    const damage_list *const damage = &first_file(l, ".")->damage;
    assert_int_equal(damage->len, 3);
    assert_contains(damage->at[0].cause->text, "not an event");
    assert_contains(damage->at[1].cause->text, "malformed summary");
    assert_contains(damage->at[2].cause->text, "limit of 64 KiB");
    assert_string_equal(value_at(l, "caf\xe9", 0).text, "NaN");
    load_end(l);
    buffer_free(&long_tag);
    buffer_free(&log);
}
