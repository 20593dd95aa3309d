/* Text from a file stays text: on the screen, in JSON and in CSV. */
#include "base/text.h"
#include "report/json.h"
#include "report/rows.h"
#include "support/random.h"
#include "support/test.h"

#include <math.h>

static void assert_written(void (*writer)(struct buffer *, struct bytes), const char *given, const char *expected)
{
    struct buffer out = {0};
    writer(&out, bytes_of(given));
    assert_string_equal(buffer_text(&out), expected);
    buffer_free(&out);
}

TEST(controls_and_invisible_characters_are_escaped)
{
    assert_written(text_escape, "a\x1b[2J\t\r\n\x7f", "a\\x1b[2J\\t\\r\\n\\x7f");
    assert_written(text_escape, "\xc2\x9b \xe2\x80\xae\xe2\x80\xac \xf3\xa0\x80\x81",
                   "\\u009b \\u202e\\u202c \\U000e0001");
    assert_written(text_escape, "\x9b\xc0\xaf é損", "\uFFFD\uFFFD\uFFFD é損");
    text_set_ascii(true);
    assert_written(text_escape, "é ─│…", "\\u00e9 -|~");
    text_set_ascii(false);
}

TEST(widths_are_in_columns)
{
    assert_int_equal(text_width(bytes_of("損失")), 4);
    assert_int_equal(text_width(bytes_of("e\u0301")), 1);
    assert_int_equal(text_width(bytes_of("\x1b")), 4);
    assert_int_equal(text_fit(bytes_of("損失"), 3), strlen("損"));
    assert_int_equal(text_fit(bytes_of("e\u0301x"), 1), strlen("e\u0301"));
    assert_int_equal(text_fit(bytes_of("a"), 0), 0);
}

static void assert_harmless(struct bytes shown, uint32_t highest)
{
    assert_true(text_is_utf8(shown));
    while (shown.len) {
        const uint32_t c = text_next(&shown);
        assert_that(c >= 0x20 && (c < 0x7F || c >= 0xA0) && c <= highest, "U+%04X", c);
    }
}

TEST(any_bytes_come_out_harmless_and_as_wide_as_measured)
{
    struct random r = {1};
    for (int i = 0; i < 5000; i++) {
        struct buffer text = {0};
        struct buffer shown = {0};
        text_set_ascii(i % 2);
        for (int parts = 0; parts < 4; parts++) {
            text_put(&text, (uint32_t)random_below(&r, parts % 2 ? 0x100 : 0x20000));
            random_append(&r, &text, random_below(&r, 4));
        }
        text_escape(&shown, buffer_bytes(&text));
        assert_harmless(buffer_bytes(&shown), i % 2 ? 0x7E : 0x10FFFF);
        assert_int_equal(text_width(buffer_bytes(&shown)), text_width(buffer_bytes(&text)));
        assert_true(text_width(bytes_at(text.at, text_fit(buffer_bytes(&text), i % 20))) <= i % 20);
        buffer_truncate(&shown, 0);
        json_quote(&shown, buffer_bytes(&text));
        assert_harmless(buffer_bytes(&shown), 0x10FFFF);
        buffer_free(&shown);
        buffer_free(&text);
    }
    text_set_ascii(false);
}

TEST(json_escapes_names_and_encodes_values_that_are_not_text)
{
    assert_written(json_quote, "\"\\\n\x1b\x7f é\xff", "\"\\\"\\\\\\n\\u001b\\u007f é\uFFFD\"");
    assert_written(json_bytes, "\uFFFD", "\"\uFFFD\"");
    assert_written(json_bytes, "\xff", "{\"base64\":\"/w==\"}");
    assert_written(json_bytes, "\xed\xa0\x80hi", "{\"base64\":\"7aCAaGk=\"}");
    struct buffer out = {0};
    json_number(&out, number_f32(-INFINITY));
    json_number(&out, number_f32(0.5F));
    assert_string_equal(buffer_text(&out), "\"-Infinity\"0.5");
    buffer_free(&out);
}

TEST(csv_cells_are_quoted_and_never_formulas)
{
    static const char *const cases[][2] = {
        {"plain é", "plain é"}, {"a,b", "\"a,b\""},    {"say \"hi\"", "\"say \"\"hi\"\"\""},
        {"a\nb", "\"a\nb\""},   {"=1+1", "'=1+1"},     {"+x", "'+x"},
        {"-x", "'-x"},          {"@x", "'@x"},         {"\tx", "'\tx"},
        {"\rx", "\"'\rx\""},    {"=a,b", "\"'=a,b\""}, {"\x1b[2J", "\\x1b[2J"},
        {"\xff", "\uFFFD"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct rows rows;
        rows_start(&rows, FORMAT_CSV, "tag text value");
        rows.to_terminal = false;
        row_name(&rows, name_of(cases[i][0]));
        row_word(&rows, cases[i][0]);
        row_int(&rows, -1);
        char *const expected = xformat("tag,text,value\n%s,%s,-1\n", cases[i][1], cases[i][1]);
        assert_string_equal(buffer_text(&rows.out), expected);
        free(expected);
        buffer_truncate(&rows.out, 0);
        rows_finish(&rows);
    }
}
