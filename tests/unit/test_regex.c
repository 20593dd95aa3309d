#include "base/buffer.h"
#include "support/test.h"
#include "text/regex.h"

static bool matches(const char *pattern, const char *text)
{
    struct error err;
    struct regex *const re = regex_compile(bytes_of(pattern), &err);
    assert_non_null(re);
    const bool found = regex_matches(re, bytes_of(text));
    assert_false(regex_gave_up(re, &err));
    regex_free(re);
    return found;
}

TEST(case_matters_only_if_the_pattern_has_a_capital)
{
    assert_true(matches("loss", "train/LOSS"));
    assert_false(matches("Loss", "train/loss"));
    assert_true(matches("\\Sloss", "train/LOSS"));
    assert_true(matches("é", "É"));
    assert_false(matches("É", "é"));
}

TEST(any_text_can_be_searched)
{
    assert_true(matches("loss$", "\xff/loss"));
    assert_true(matches("", ""));
    assert_true(regex_matches(NULL, bytes_of("anything")));
}

TEST(a_bad_pattern_is_named)
{
    struct error err;
    assert_null(regex_compile(bytes_of("loss("), &err));
    assert_contains(err.text, "bad regex 'loss('");
}

TEST(backtracking_is_limited)
{
    struct error err;
    struct buffer text = {0};
    struct regex *const re = regex_compile(bytes_of("^(a+)+$"), &err);
    buffer_repeat(&text, "a", 60);
    buffer_putc(&text, '!');
    assert_false(regex_matches(re, buffer_bytes(&text)));
    assert_true(regex_gave_up(re, &err));
    assert_contains(err.text, "limit on backtracking");
    regex_free(re);
    buffer_free(&text);
}
