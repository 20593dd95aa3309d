/* The scanner of JSON reads what json-c does, and a little more. */
#include "base/limits.h"
#include "support/json_agreement.h"
#include "support/random.h"
#include "support/test.h"

#include <math.h>

static void put_string(struct buffer *out, struct random *r)
{
    static const char *const parts[] = {"a",   "loss", " ", ",}",      "\\\"",          "\\\\",
                                        "\\n", "\\/",  "é", "\\u00e9", "\\ud83d\\ude00"};
    buffer_putc(out, '"');
    for (size_t left = random_below(r, 4); left; left--)
        buffer_puts(out, parts[random_below(r, COUNT_OF(parts))]);
    buffer_putc(out, '"');
}

static void put_value(struct buffer *out, struct random *r, int levels)
{
    static const char *const words[] = {
        "null", "true", "false", "NaN", "-Infinity", "0", "-7", "1E+3", "12345678901234567"};
    static const char *const spaces[] = {"", "", " ", "\r\n\t"};
    const size_t kind = random_below(r, levels ? 6 : 4);
    buffer_puts(out, spaces[random_below(r, COUNT_OF(spaces))]);
    if (kind == 0) {
        buffer_puts(out, words[random_below(r, COUNT_OF(words))]);
    } else if (kind == 1) {
        put_string(out, r);
    } else if (kind <= 3) {
        buffer_printf(out, "%.*g", (int)random_below(r, 22), (random_real(r) - 0.5) * pow(10, 9 - 20 * random_real(r)));
    } else {
        buffer_putc(out, kind == 4 ? '[' : '{');
        for (size_t left = random_below(r, 5); left; left--) {
            if (kind == 5) {
                put_string(out, r);
                buffer_putc(out, ':');
            }
            put_value(out, r, levels - 1);
            buffer_repeat(out, ",", left > 1);
        }
        buffer_putc(out, kind == 4 ? ']' : '}');
    }
}

TEST(any_document_has_the_values_that_json_c_gives_and_no_start_of_one_is_taken)
{
    struct json_scanner scanner = {0};
    struct random r = {1};
    for (int round = 0; round < 20000; round++) {
        struct buffer text = {0};
        json_object *theirs;
        buffer_putc(&text, '[');
        put_value(&text, &r, 3);
        buffer_putc(&text, ']');
        const struct scanned *const ours = json_scan(&scanner, buffer_bytes(&text), NULL);
        assert_true(json_read(buffer_bytes(&text), &theirs, &(struct error){0}));
        assert_that(ours && json_agrees(ours, theirs), "%s", text.at);
        assert_null(json_scan(&scanner, bytes_at(text.at, random_below(&r, text.len)), NULL));
        json_object_put(theirs);
        buffer_free(&text);
    }
    json_scanner_free(&scanner);
}

static const char *fault_of(struct bytes text)
{
    static struct error err;
    struct json_scanner scanner = {0};
    err.text[0] = '\0';
    json_scan(&scanner, text, &err);
    json_scanner_free(&scanner);
    return err.text;
}

TEST(a_fault_has_its_place_and_its_cause)
{
    static const char *const cases[][2] = {
        {"", "line 1, column 1: unexpected end of data"},
        {"{\"a\": \"b\\", "line 1, column 10: unexpected end of data"},
        {"{\"a\": 1,\n}", "line 2, column 1: a key in quotes expected"},
        {"{\"a\" 1}", "line 1, column 6: ':' expected"},
        {"{\"a\": 0.{\"a\": 1}", "line 1, column 9: ',' or '}' expected"},
        {"[1 2]", "line 1, column 4: ',' or ']' expected"},
        {"[1,]", "line 1, column 4: unexpected character"},
        {"[\"\\x\"]", "line 1, column 2: invalid string sequence"},
        {"{} {}", "line 1, column 4: unexpected character"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(fault_of(bytes_of(cases[i][0])), cases[i][1]);
    assert_string_equal(fault_of(bytes_at("[\"a\0b\"]", 7)), "line 1, column 2: zeros in place of text");
    struct buffer deep = {0};
    buffer_repeat(&deep, "[", LIMIT_JSON_DEPTH + 2);
    assert_contains(fault_of(buffer_bytes(&deep)), "maximum parsing depth reached");
    buffer_free(&deep);
}

TEST(what_programs_print_beyond_json_is_read)
{
    struct json_scanner scanner = {0};
    const struct scanned *const row =
        json_scan(&scanner, bytes_of("{'loss': nan, 'top': -inf, \"a\": \"\xE9\t\\ud83d\"}"), NULL);
    assert_true(isnan(scanned_number(scanned_member(row, "loss"))));
    assert_true(scanned_number(scanned_member(row, "top")) == -(double)INFINITY);
    assert_true(scanner.has_mended && bytes_is(scanned_text(scanned_member(row, "a")), "\uFFFD\t\uFFFD"));
    json_scanner_free(&scanner);
}

static bool take_large(void *sum, struct bytes array_key, const struct scanned *item)
{
    const bool takes = bytes_is(array_key, "b") && scanned_number(item) > 5;
    *(double *)sum += takes ? item->number : 0;
    return takes;
}

TEST(items_that_are_taken_are_not_kept)
{
    double sum = 0;
    struct json_scanner scanner = {take_large, &sum};
    json_object *left;
    const struct scanned *const ours =
        json_scan(&scanner, bytes_of("{\"a\": [7], \"b\": [10, 1, 20, [8], 30], \"c\": {\"b\": [9]}}"), NULL);
    assert_true(json_read(bytes_of("{\"a\": [7], \"b\": [1, [8]], \"c\": {\"b\": [9]}}"), &left, &(struct error){0}));
    assert_true(sum == 60 && json_agrees(ours, left));
    json_object_put(left);
    json_scanner_free(&scanner);
}

TEST(a_document_of_too_many_values_is_refused_unparsed)
{
    struct buffer text = {0};
    struct error err;
    json_object *object;
    buffer_putc(&text, '[');
    buffer_repeat(&text, "{},", 2 << 20);
    buffer_puts(&text, "0]");
    assert_false(json_read(buffer_bytes(&text), &object, &err));
    assert_string_equal(err.text, "it is past the limit of 16,777,216 values");
    buffer_free(&text);
}
