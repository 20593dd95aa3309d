#include "format/json/json_scan.h"

#include "base/decimal.h"
#include "base/limits.h"
#include "base/text.h"
#include "format/json/json.h"

#include <ctype.h>

enum { FIRST_HIGH_HALF = 0xD800, FIRST_LOW_HALF = 0xDC00, HALVES = 0x400, FIRST_PAIRED = 0x10000 };

static bool fail(struct json_scanner *s, const char *cause)
{
    s->fault = s->at < s->end ? cause : "unexpected end of data";
    return false;
}

/* Skips spaces, and gives the next byte, or 0 at the end. */
static inline uint8_t peek(struct json_scanner *s)
{
    for (const uint8_t *at = s->at; at < s->end; at++) {
        if (*at > ' ' || (*at != ' ' && *at != '\n' && *at != '\r' && *at != '\t')) {
            s->at = at;
            return *at;
        }
    }
    s->at = s->end;
    return 0;
}

static inline bool take(struct json_scanner *s, uint8_t mark)
{
    const bool is_next = peek(s) == mark;
    s->at += is_next;
    return is_next;
}

/* Takes \uXXXX off the text. */
static bool take_unit(struct bytes *text, uint32_t *out)
{
    enum { LEN = 6 };
    *out = 0;
    if (text->len < LEN || !bytes_starts(*text, "\\u"))
        return false;
    for (size_t i = 2; i < LEN; i++) {
        const int digit = tolower(text->data[i]);
        if (!isxdigit(digit))
            return false;
        *out = *out * 16 + (uint32_t)(isdigit(digit) ? digit - '0' : digit - 'a' + 10);
    }
    *text = bytes_from(*text, LEN);
    return true;
}

/* The text starts with a backslash, and has at least one more byte. */
static bool take_escape(struct bytes *text, uint32_t *out)
{
    static const char meanings[UINT8_MAX + 1] = {
        ['"'] = '"', ['\\'] = '\\', ['/'] = '/', ['b'] = '\b', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t'};
    if (!take_unit(text, out)) {
        *out = (uint8_t)meanings[text->data[1]];
        *text = bytes_from(*text, 2);
        return *out != 0;
    }
    struct bytes rest = *text;
    uint32_t low;
    if (*out - FIRST_HIGH_HALF < HALVES && take_unit(&rest, &low) && low - FIRST_LOW_HALF < HALVES) {
        *out = FIRST_PAIRED + (*out - FIRST_HIGH_HALF) * HALVES + (low - FIRST_LOW_HALF);
        *text = rest;
    } else if (*out - FIRST_HIGH_HALF < 2 * HALVES) {
        *out = REPLACEMENT_CHARACTER;
    }
    return true;
}

/* Undoes the escapes, and mends what is not UTF-8: one letter in another encoding should not cost a row. */
static bool rewrite(struct json_scanner *s, struct bytes *string)
{
    if (memchr(string->data, '\0', string->len))
        return fail(s, "zeros in place of text");
    struct buffer plain = {0};
    bool is_sound = true;
    for (struct bytes rest = *string; rest.len && is_sound;) {
        uint32_t escaped;
        const uint8_t *const backslash = memchr(rest.data, '\\', rest.len);
        const struct bytes part = bytes_at(rest.data, backslash ? (size_t)(backslash - rest.data) : rest.len);
        rest = bytes_from(rest, part.len);
        const bool is_utf8 = text_is_utf8(part);
        s->has_mended = s->has_mended || !is_utf8;
        (is_utf8 ? buffer_add : text_put_mended)(&plain, part);
        if (backslash && (is_sound = take_escape(&rest, &escaped)))
            text_put(&plain, escaped);
    }
    *string = arena_copy(&s->strings, buffer_bytes(&plain));
    buffer_free(&plain);
    return is_sound || fail(s, "invalid string sequence");
}

/* From its opening quote. */
static inline bool scan_string(struct json_scanner *s, struct bytes *out)
{
    const uint8_t quote = *s->at;
    const uint8_t *const start = s->at + 1;
    const uint8_t *at = start;
    bool is_plain = true;
    for (; at < s->end && *at != quote; at++) {
        if (*at == '\\' || (int8_t)*at <= 0) {
            is_plain = false;
            at += *at == '\\' && at + 1 < s->end;
        }
    }
    *out = bytes_at(start, (size_t)(at - start));
    if (at == s->end) {
        s->at = at;
        return fail(s, NULL);
    }
    if (!is_plain && !rewrite(s, out))
        return false;
    s->at = at + 1;
    return true;
}

static bool is_in_word(uint8_t byte)
{
    return isalnum(byte) || byte == '.' || byte == '-' || byte == '+';
}

static inline bool scan_word(struct json_scanner *s, struct scanned *v)
{
    const struct bytes rest = bytes_at(s->at, (size_t)(s->end - s->at));
    const size_t usual = decimal_take_usual(rest, &v->number);
    size_t len = usual;
    while (len < rest.len && rest.data[len] != ',' && is_in_word(rest.data[len]))
        len++;
    const struct bytes word = bytes_at(rest.data, len);
    s->at += len;
    if ((usual && len == usual) || decimal_parse(word, &v->number))
        v->kind = SCANNED_NUMBER;
    else if (bytes_is(word, "true") || bytes_is(word, "false"))
        v->kind = bytes_is(word, "true") ? SCANNED_TRUE : SCANNED_FALSE;
    else if (!bytes_is(word, "null"))
        return fail(s, "unexpected character");
    return true;
}

static inline bool scan_key(struct json_scanner *s, struct bytes *key)
{
    const uint8_t quote = peek(s);
    if (quote != '"' && quote != '\'')
        return fail(s, "a key in quotes expected");
    return scan_string(s, key) && (take(s, ':') || fail(s, "':' expected"));
}

static bool scan_value(struct json_scanner *s, struct bytes key, unsigned depth);

/* Of the array or object that was listed last, from its opening bracket. */
static bool scan_content(struct json_scanner *s, unsigned depth)
{
    const size_t whole = s->values.len - 1;
    const bool is_object = *s->at++ == '{';
    const uint8_t closer = is_object ? '}' : ']';
    const bool offers = s->take_item && depth == 1 && !is_object;
    size_t count = 0;
    if (depth >= LIMIT_JSON_DEPTH)
        return fail(s, "maximum parsing depth reached");
    for (size_t before = 0, has_more = peek(s) != closer; has_more; has_more = take(s, ',')) {
        const size_t index = s->values.len;
        struct bytes key = bytes_of("");
        if ((is_object && !scan_key(s, &key)) || !scan_value(s, key, depth + 1))
            return false;
        if (offers && s->take_item(s->context, s->values.at[whole].key, &s->values.at[index])) {
            s->values.len = index;
            continue;
        }
        if (count++)
            s->values.at[before].stride = (uint32_t)(index - before);
        before = index;
    }
    s->values.at[whole].kind = is_object ? SCANNED_OBJECT : SCANNED_ARRAY;
    s->values.at[whole].count = count;
    return take(s, closer) || fail(s, is_object ? "',' or '}' expected" : "',' or ']' expected");
}

static inline bool scan_value(struct json_scanner *s, struct bytes key, unsigned depth)
{
    const size_t index = s->values.len;
    const uint8_t first = peek(s);
    const uint8_t *const start = s->at;
    if (index == LIMIT_JSON_VALUES)
        return fail(s, "it is past the limit of 16,777,216 values");
    VEC_PUSH(&s->values, (struct scanned){key, .kind = first == '"' ? SCANNED_STRING : SCANNED_NULL});
    if (first == '"')
        return scan_string(s, &s->values.at[index].text);
    if (first == '{' || first == '[' ? !scan_content(s, depth) : !scan_word(s, &s->values.at[index]))
        return false;
    s->values.at[index].text = bytes_at(start, (size_t)(s->at - start));
    return true;
}

const struct scanned *json_scan(struct json_scanner *s, struct bytes text, struct error *err)
{
    text = text.len ? text : bytes_of("");
    s->at = text.data;
    s->end = text.data + text.len;
    s->values.len = 0;
    s->has_mended = false;
    s->fault = NULL;
    if (s->strings.total)
        arena_reset(&s->strings);
    if (scan_value(s, bytes_of(""), 0) && (peek(s) || s->at < s->end))
        fail(s, "unexpected character");
    if (s->fault && err)
        json_fail_at(text, (size_t)(s->at - text.data), s->fault, err);
    return s->fault ? NULL : s->values.at;
}

void json_scanner_free(struct json_scanner *s)
{
    VEC_FREE(&s->values);
    arena_free(&s->strings);
}
