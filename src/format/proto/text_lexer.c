#include "format/proto/text_lexer.h"

#include "base/text.h"
#include "base/text_encoding.h"

#include <ctype.h>

static void skip_blanks(struct lexer *l)
{
    enum { NO_BREAK_SPACE = 0xA0, ZERO_WIDTH_SPACE = 0x200B, BYTE_ORDER_MARK = 0xFEFF, DOS_END_OF_FILE = 0x1A };
    for (bool in_comment = false; l->rest.len;) {
        struct bytes after = l->rest;
        const uint32_t c = text_next(&after);
        in_comment = c == '#' || (in_comment && c != '\n' && c != '\r');
        const bool blank = c == ' ' || (c >= '\t' && c <= '\r') || c == NO_BREAK_SPACE || c == ZERO_WIDTH_SPACE ||
                           c == BYTE_ORDER_MARK || c == DOS_END_OF_FILE;
        if (!blank && !in_comment)
            return;
        l->rest = after;
    }
}

static void advance(struct lexer *l, size_t len)
{
    l->rest = bytes_from(l->rest, len);
    skip_blanks(l);
}

struct lexer lexer_start(struct bytes text, struct error *err)
{
    struct lexer l = {text, text, err};
    skip_blanks(&l);
    return l;
}

uint8_t lexer_peek(const struct lexer *l)
{
    return l->rest.len ? l->rest.data[0] : 0;
}

bool lexer_take(struct lexer *l, char mark)
{
    const bool is_next = lexer_peek(l) == (uint8_t)mark;
    if (is_next)
        advance(l, 1);
    return is_next;
}

struct bytes lexer_word(struct lexer *l)
{
    const uint8_t *const at = l->rest.data;
    const bool numeric = isdigit(lexer_peek(l)) || lexer_peek(l) == '.';
    size_t len = 0;
    while (len < l->rest.len && (isalnum(at[len]) || at[len] == '_' || at[len] == '.' ||
                                 (numeric && (at[len] == '-' || at[len] == '+') && tolower(at[len - 1]) == 'e')))
        len++;
    advance(l, len);
    return bytes_at(at, len);
}

bool lexer_string(struct lexer *l, struct buffer *out)
{
    if (lexer_peek(l) != '"' && lexer_peek(l) != '\'')
        return lexer_expected(l, "a string in straight quotes");
    for (uint8_t quote; (quote = lexer_peek(l)) == '"' || quote == '\''; advance(l, 1)) {
        const uint8_t *const start = l->rest.data;
        l->rest = bytes_from(l->rest, 1);
        if (!unescape(&l->rest, quote, out))
            return lexer_fail(l, l->rest.data, "bad escape in a string; a backslash is written \\\\");
        if (lexer_peek(l) != quote)
            return lexer_fail(l, start, "string is not closed on its line");
    }
    return true;
}

bool lexer_fail(const struct lexer *l, const uint8_t *at, const char *format, ...)
{
    size_t line = 1;
    size_t column = 1;
    for (struct bytes before = bytes_at(l->text.data, (size_t)(at - l->text.data)); before.len;) {
        const uint32_t c = text_next(&before);
        const bool ends_line = c == '\n' || (c == '\r' && !bytes_starts(before, "\n"));
        line += ends_line;
        column = ends_line ? 1 : column + 1;
    }
    struct buffer reason = {0};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&reason, format, args);
    va_end(args);
    error_set(l->err, "line %zu, column %zu: %s", line, column, buffer_text(&reason));
    buffer_free(&reason);
    return false;
}

bool lexer_expected(const struct lexer *l, const char *what)
{
    enum { QUOTED_COLUMNS = 16 };
    if (!l->rest.len)
        return lexer_fail(l, l->rest.data, "expected %s, but the file ends", what);
    struct bytes found = bytes_at(l->rest.data, MAX(text_fit(l->rest, QUOTED_COLUMNS), 1));
    found = bytes_cut(&found, '\n');
    found = bytes_cut(&found, '\r');
    return lexer_fail(l, l->rest.data, "expected %s, not '%.*s'", what, (int)found.len, found.data);
}
