#include "format/example/python_bytes.h"

#include "base/human.h"
#include "base/text_encoding.h"
#include "format/example/serialized.h"

#include <ctype.h>

/* Ways in which a long line gets broken or quoted again. The text does not show which applies, but a message states its
 * own lengths, so a wrong guess fails to parse. */
enum line_joining {
    JOIN_WRAPPED,   /* by a terminal or a mail program, anywhere, even within an escape */
    JOIN_INDENTED,  /* the same, in a block that is indented or padded with spaces */
    JOIN_CONTINUED, /* by hand, with a backslash at the end of each line */
    JOIN_REQUOTED,  /* within a JSON string, as in a notebook's file, with every backslash doubled */
    JOININGS,
};

static bool is_line_break(uint8_t c)
{
    return c == '\n' || c == '\r';
}

static bool is_quote(uint8_t c)
{
    return c == '\'' || c == '"';
}

struct scan {
    struct bytes text;
    size_t at;
    enum line_joining way;
    struct buffer spelling;
    struct serialized message;
    struct python_bytes *out;
    struct error *err;
};

/* Python 2 and tf.print write no b, but a message always starts with a byte that they escape. */
static bool opens_string(struct bytes text, size_t at)
{
    const uint8_t quote = text.data[at];
    const uint8_t before_prefix = byte_at(text, at - 2);
    const bool prefixed = tolower(byte_at(text, at - 1)) == 'b' && !isalnum(before_prefix) && before_prefix != quote;
    return is_quote(quote) && (prefixed || byte_at(text, at + 1) == '\\');
}

/* Copies up to the closing quote, and moves past it. */
static bool take_spelling(struct scan *s, uint8_t quote)
{
    struct buffer *const out = &s->spelling;
    bool escaped = false;
    bool starts_line = false;
    buffer_truncate(out, 0);
    while (s->at < s->text.len) {
        const uint8_t c = s->text.data[s->at++];
        const uint8_t next = byte_at(s->text, s->at);
        while (s->way == JOIN_INDENTED && is_line_break(c) && out->len && isblank((uint8_t)VEC_LAST(out)))
            buffer_truncate(out, out->len - 1);
        starts_line = is_line_break(c) || (starts_line && s->way == JOIN_INDENTED && isblank(c));
        if (starts_line || (s->way == JOIN_CONTINUED && c == '\\' && is_line_break(next)))
            continue;
        if (c == quote && !escaped)
            return true;
        s->at += s->way == JOIN_REQUOTED && c == '\\' && next == '\\';
        escaped = c == '\\' && !escaped;
        buffer_putc(out, (char)c);
    }
    return false;
}

/* A `quote` of 0 is for a string that was copied without its quotes. */
static bool take_string(struct scan *s, uint8_t quote)
{
    struct python_bytes *const out = s->out;
    const size_t start = out->bytes.len;
    if (!take_spelling(s, quote) && quote)
        return FAIL(s->err, "a string has no closing quote, so the paste was cut short");
    struct bytes spelling = buffer_bytes(&s->spelling);
    if (!unescape(&spelling, '\n', &out->bytes))
        return FAIL(s->err, "a string has the bad escape %.*s", (int)MIN(spelling.len, 4), spelling.data);
    if (out->bytes.len > start)
        VEC_PUSH(&out->ends, out->bytes.len);
    return true;
}

/* Moves to the next quote if nothing but space, a + or a line's continuation comes before its string. */
static bool reach_neighbour(struct scan *s)
{
    size_t at = s->at;
    while (byte_at(s->text, at) && strchr(" \t\r\n+\\", s->text.data[at]))
        at++;
    at += tolower(byte_at(s->text, at)) == 'b';
    if (!is_quote(byte_at(s->text, at)) || (at == s->at && byte_at(s->text, at) != s->text.data[at - 1]))
        return false;
    s->at = at;
    return true;
}

static size_t count_messages(struct scan *s, size_t first)
{
    size_t count = 0;
    for (size_t i = first; i < s->out->ends.len; i++)
        count += serialized_parse(&s->message, python_bytes_at(s->out, i)) != SERIALIZED_UNKNOWN;
    return count;
}

/* pprint splits one string into neighbours; NumPy, and print in a loop, put different strings side by side. */
static bool take_neighbours(struct scan *s)
{
    struct python_bytes *const out = s->out;
    const size_t first = out->ends.len;
    do {
        if (!take_string(s, s->text.data[s->at++]))
            return false;
    } while (reach_neighbour(s));
    const size_t count = out->ends.len - first;
    const size_t messages = count_messages(s, first);
    const size_t start = first ? out->ends.at[first - 1] : 0;
    const struct bytes joined = bytes_from(buffer_bytes(&out->bytes), start);
    if (messages < count && (!messages || serialized_parse(&s->message, joined) != SERIALIZED_UNKNOWN)) {
        out->ends.len = first;
        VEC_PUSH(&out->ends, out->bytes.len);
    }
    return true;
}

static bool take_strings(struct scan *s)
{
    while (isspace(byte_at(s->text, s->at)))
        s->at++;
    if (byte_at(s->text, s->at) == '\\')
        return take_string(s, 0);
    while (s->at < s->text.len) {
        if (!opens_string(s->text, s->at))
            s->at++;
        else if (!take_neighbours(s))
            return false;
    }
    return true;
}

/* Returns how many of the strings are messages. */
static size_t try_joining(struct bytes text, enum line_joining way, struct python_bytes *out, struct error *err)
{
    struct scan s = {.text = text, .way = way, .out = out, .err = err};
    const size_t messages = take_strings(&s) ? count_messages(&s, 0) : 0;
    buffer_free(&s.spelling);
    serialized_free(&s.message);
    return messages;
}

static void explain(struct bytes text, const struct python_bytes *p, struct error *err)
{
    if (bytes_has(text, "..."))
        error_set(err, "the paste is no whole message, and has \"...\" where part may have been left out");
    else if (!err->text[0])
        error_set(err, "the pasted string of %s is no whole message", human_plural(p->bytes.len, "byte").text);
}

bool python_bytes_parse(struct bytes file, struct python_bytes *out, struct error *err)
{
    struct buffer spare = {0};
    const struct bytes text = text_to_utf8(file, &spare);
    const bool plain = text_is_plain(text);
    *out = (struct python_bytes){0};
    err->text[0] = '\0';
    size_t most = plain ? try_joining(text, JOIN_WRAPPED, out, err) : 0;
    for (int way = JOIN_WRAPPED + 1; plain && way < JOININGS && (!most || most < out->ends.len); way++) {
        struct python_bytes other = {0};
        struct error ignored;
        const size_t messages = try_joining(text, (enum line_joining)way, &other, &ignored);
        python_bytes_free(messages > most ? out : &other);
        *out = messages > most ? other : *out;
        most = MAX(most, messages);
    }
    if (!most && (out->ends.len || err->text[0]))
        explain(text, out, err);
    if (!most)
        python_bytes_free(out);
    buffer_free(&spare);
    return most > 0;
}

struct bytes python_bytes_at(const struct python_bytes *p, size_t index)
{
    const size_t start = index ? p->ends.at[index - 1] : 0;
    return bytes_at(p->bytes.at + start, p->ends.at[index] - start);
}

void python_bytes_free(struct python_bytes *p)
{
    buffer_free(&p->bytes);
    VEC_FREE(&p->ends);
}
