#include "format/example/python_bytes.h"
#include "support/test.h"

/* A Summary whose one value, 1.0, has the tag "it's a"; and an Example whose feature "k" is 5. */
#define SUMMARY "\n\r\n\x06it's a\x15\x00\x00\x80?"
#define SUMMARY_TEXT "\\n\\r\\n\\x06it\\'s a\\x15\\x00\\x00\\x80?"
#define EXAMPLE "\n\x0b\n\t\n\x01k\x12\x04\x1a\x02\x08\x05"
#define EXAMPLE_TEXT "\\n\\x0b\\n\\t\\n\\x01k\\x12\\x04\\x1a\\x02\\x08\\x05"
#define LITERAL(text) bytes_at(text, sizeof(text) - 1)

static void assert_gives(struct bytes text, struct bytes message, size_t count)
{
    struct python_bytes pasted;
    struct error err;
    assert_that(python_bytes_parse(text, &pasted, &err), "%s: %s", text.data, err.text);
    assert_that(pasted.ends.len == count, "%s: %zu strings", text.data, pasted.ends.len);
    for (size_t i = 0; i < count; i++)
        assert_that(bytes_equal(python_bytes_at(&pasted, i), message), "%s: string %zu", text.data, i);
    python_bytes_free(&pasted);
}

static void assert_refused(const char *text, const char *reason)
{
    struct python_bytes pasted;
    struct error err;
    assert_false(python_bytes_parse(bytes_of(text), &pasted, &err));
    if (reason)
        assert_contains(err.text, reason);
    else
        assert_string_equal(err.text, "");
}

TEST(one_string_however_it_is_printed)
{
    static const char *const texts[] = {
        "b'" SUMMARY_TEXT "'",
        "b\"\\n\\r\\n\\x06it's a\\x15\\x00\\x00\\x80?\"\n",
        "\xEF\xBB\xBF  b'" SUMMARY_TEXT "' \r\n\r\n",
        "b'''" SUMMARY_TEXT "'''",
        "'" SUMMARY_TEXT "'",
        "\"\\n\\r\\n\\006it\\'s a\\025\\000\\000\\200?\"",
        SUMMARY_TEXT "\n",
        "tf.Tensor(b'" SUMMARY_TEXT "', shape=(), dtype=string)",
        "<tf.Tensor: shape=(), dtype=string, numpy=b'" SUMMARY_TEXT "'>",
        "Bob's shell\n>>> sess.run([loss, merged])\n[0.5, b'" SUMMARY_TEXT "']\n>>> ",
        "{'b': 1, 'summary': bytearray(b'" SUMMARY_TEXT "')}",
        "(b'\\n\\r\\n\\x06it\\'s '\n b'a\\x15\\x00'\n b'\\x00\\x80?')",
        "b'\\n\\r\\n\\x06it\\'s ' + \\\n    b'a\\x15\\x00\\x00\\x80?'",
        "b'\\n\\r\\n\\x06it\\'s a\\x15\\\n\\x00\\x00\\x80?'",
        "    b'\\n\\r\\n\\x06it\\'s a\\x1  \n    5\\x00\\x00\\x80?'",
        "\"b'\\\\n\\\\r\\\\n\\\\x06it\\\\'s a\\\\x15\\\\x00\\\\x00\\\\x80?'\\n\"",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_gives(bytes_of(texts[i]), LITERAL(SUMMARY), 1);
}

TEST(a_line_may_be_wrapped_anywhere_within_its_quotes)
{
    static const char line[] = "b'" SUMMARY_TEXT "'";
    for (int at = 2; line[at]; at++) {
        char *const text = xformat("%.*s\r\n%s", at, line, line + at);
        assert_gives(bytes_of(text), LITERAL(SUMMARY), 1);
        free(text);
    }
}

TEST(utf16_as_powershell_saves_it)
{
    struct buffer text = {0};
    buffer_puts(&text, "\xFF\xFE");
    for (const char *c = "b'" SUMMARY_TEXT "'\r\n"; *c; c++)
        buffer_add(&text, bytes_at((char[]){*c, 0}, 2));
    assert_gives(buffer_bytes(&text), LITERAL(SUMMARY), 1);
    buffer_free(&text);
}

TEST(several_examples_are_never_merged)
{
    static const char *const texts[] = {
        "[b'" EXAMPLE_TEXT "', b'" EXAMPLE_TEXT "']",
        "tf.Tensor(\n[b'" EXAMPLE_TEXT "'\n b'" EXAMPLE_TEXT "'], shape=(2,), dtype=string)",
        "b'" EXAMPLE_TEXT "'\nb'" EXAMPLE_TEXT "'\n",
        "[b'\\n\\x0b\\n\\t\\n'\n b'\\x01k\\x12\\x04\\x1a\\x02\\x08\\x05',\n b'" EXAMPLE_TEXT "']",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_gives(bytes_of(texts[i]), LITERAL(EXAMPLE), 2);
}

TEST(a_bad_paste_gets_its_cause)
{
    assert_refused("b'\\n\\r\\n\\x06it", "no closing quote");
    assert_refused("b'\\n\\r\\q'", "bad escape \\q");
    assert_refused("b'\\n\\r\\x...\\x80?'", "left out");
    assert_refused("b'hello'", "string of 5 bytes is no whole message");
    assert_refused("It's only prose, isn't it?", NULL);
    assert_refused("", NULL);
}
