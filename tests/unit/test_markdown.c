/* Markdown's blocks, spans and cells, and the difference between two texts. */
#include "base/limits.h"
#include "support/random.h"
#include "support/test.h"
#include "text/diff.h"
#include "text/markdown.h"

static void assert_bytes(struct bytes actual, const char *expected)
{
    assert_that(bytes_is(actual, expected), "'%.*s' is not '%s'", (int)actual.len, actual.data, expected);
}

/* Writes strong text in [], code in {} and a break as /. */
static void assert_spans(const char *text, const char *expected)
{
    static const char *const marks[][2] = {
        [MARKDOWN_PLAIN] = {"", ""}, [MARKDOWN_STRONG] = {"[", "]"}, [MARKDOWN_CODE] = {"{", "}"}, {"/", ""}};
    struct buffer out = {0};
    for (struct bytes rest = bytes_of(text); rest.len;) {
        const struct markdown_span s = markdown_next_span(&rest);
        buffer_printf(&out, "%s%.*s%s", marks[s.kind][0], (int)s.text.len, s.text.data, marks[s.kind][1]);
    }
    assert_string_equal(buffer_text(&out), expected);
    buffer_free(&out);
}

TEST(spans)
{
    assert_spans("a **b** `c **d**` ```e```<br>&lt;f\\|", "a [b] {c **d**} {e}/<f|");
}

TEST(what_is_not_markup_is_kept)
{
    static const char *const texts[] = {"2**3 + 4**5", "a_b_c *d*", "f(**kw", "** a **",
                                        "`",           "a < b & c", "C:\\x",  "****"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_spans(texts[i], texts[i]);
}

TEST(blocks_with_windows_line_ends)
{
    static const struct {
        enum markdown_block_kind kind;
        const char *text;
    } expected[] = {{MARKDOWN_HEADING, "Title"},  {MARKDOWN_LINE, "#tag"},       {MARKDOWN_ITEM, "item"},
                    {MARKDOWN_LINE, "-1.5"},      {MARKDOWN_TABLE, "1 | 2\r\n"}, {MARKDOWN_FENCED, "# code\r\n"},
                    {MARKDOWN_LINE, "| alone |"}, {MARKDOWN_FENCED, "unclosed"}};
    struct bytes rest = bytes_of("## Title\r\n#tag\r\n 12. item\r\n-1.5\r\na | b\r\n--- | :-:\r\n1 | 2\r\n"
                                 "```py\r\n# code\r\n```\r\n| alone |\r\n```\r\nunclosed");
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const struct markdown_block block = markdown_next_block(&rest);
        assert_int_equal(block.kind, expected[i].kind);
        assert_bytes(block.text, expected[i].text);
    }
    assert_int_equal(rest.len, 0);
}

TEST(cells)
{
    struct bytes rest = markdown_cells(bytes_of(" | a || b\\|c | "));
    assert_bytes(markdown_next_cell(&rest), "a");
    assert_bytes(markdown_next_cell(&rest), "");
    assert_bytes(markdown_next_cell(&rest), "b\\|c");
    assert_int_equal(rest.len, 0);
}

/* Checks that the diff holds both texts, and returns the number of lines that it keeps. */
static size_t check_diff(const struct buffer texts[2])
{
    diff_lines lines = {0};
    struct buffer rebuilt[2] = {0};
    size_t kept = 0;
    diff_texts(buffer_bytes(&texts[0]), buffer_bytes(&texts[1]), &lines);
    VEC_EACH (i, &lines) {
        const struct diff_line line = lines.at[i];
        kept += line.change == CHANGE_NONE;
        for (int side = 0; side < 2; side++)
            if (line.change != (side ? CHANGE_REMOVED : CHANGE_ADDED))
                buffer_printf(&rebuilt[side], "%.*s\n", (int)line.text.len, line.text.data);
    }
    for (int side = 0; side < 2; side++) {
        assert_string_equal(buffer_text(&rebuilt[side]), buffer_text(&texts[side]));
        buffer_free(&rebuilt[side]);
    }
    VEC_FREE(&lines);
    return kept;
}

TEST(a_diff_keeps_the_longest_common_subsequence)
{
    enum { LONGEST = 12 };
    struct random random = {1};
    for (int round = 0; round < 3000; round++) {
        struct buffer texts[2] = {0};
        size_t common[LONGEST + 1][LONGEST + 1] = {0};
        for (int side = 0; side < 2; side++)
            for (size_t left = random_below(&random, LONGEST); left; left--)
                buffer_printf(&texts[side], "%zu\n", random_below(&random, 4));
        for (size_t a = 0; a < texts[0].len / 2; a++)
            for (size_t b = 0; b < texts[1].len / 2; b++)
                common[a + 1][b + 1] = texts[0].at[2 * a] == texts[1].at[2 * b]
                                           ? common[a][b] + 1
                                           : MAX(common[a][b + 1], common[a + 1][b]);
        assert_int_equal(check_diff(texts), common[texts[0].len / 2][texts[1].len / 2]);
        buffer_free(&texts[0]);
        buffer_free(&texts[1]);
    }
}

TEST(past_the_limit_the_middle_counts_as_replaced)
{
    struct buffer texts[2] = {0};
    for (int side = 0; side < 2; side++)
        for (int i = 0; i <= LIMIT_DIFF_LINES; i++)
            buffer_printf(&texts[side], "same\n%d %d\n", side, i);
    assert_int_equal(check_diff(texts), 1);
    buffer_free(&texts[0]);
    buffer_free(&texts[1]);
}
