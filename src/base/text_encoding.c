#include "base/text_encoding.h"

#include "base/text.h"

#include <ctype.h>
#include <unistd.h>
#include <unistr.h>

enum { LAST_CHARACTER = 0x10FFFF };

/* Not with iconv, which a static binary cannot load. A bad unit becomes U+FFFD, and the rest is still read. */
static void convert_utf16(struct bytes text, bool is_big_endian, struct buffer *out)
{
    const size_t count = text.len / sizeof(uint16_t);
    uint16_t *const units = xcalloc(count, sizeof *units);
    if (is_big_endian)
        swab(text.data, units, (ssize_t)(count * sizeof *units));
    else
        memcpy(units, text.data, count * sizeof *units);
    for (size_t at = 0; at < count;) {
        ucs4_t character;
        at += (size_t)u16_mbtouc(&character, units + at, count - at);
        text_put(out, character);
    }
    free(units);
}

struct bytes text_to_utf8(struct bytes file, struct buffer *spare)
{
    if (!text_is_utf16(file))
        return bytes_from(file, text_utf8_mark_len(file));
    convert_utf16(bytes_from(file, 2), file.data[0] == 0xFE, spare);
    return buffer_bytes(spare);
}

bool text_is_plain(struct bytes text)
{
    for (size_t i = 0; i < text.len; i++)
        if (text.data[i] < ' ' && !isspace(text.data[i]))
            return false;
    return true;
}

static size_t take_digits(struct bytes *in, uint32_t base, size_t most, uint32_t *value)
{
    size_t count = 0;
    for (*value = 0; count < MIN(most, in->len) && isxdigit(in->data[count]); count++) {
        const uint32_t digit = isdigit(in->data[count]) ? in->data[count] & 15U : (in->data[count] & 15U) + 9;
        if (digit >= base)
            break;
        *value = *value * base + digit;
    }
    *in = bytes_from(*in, count);
    return count;
}

static bool take_escape(struct bytes *in, struct buffer *out)
{
    static const char letters[] = "abfnrtv\\'\"?";
    static const char meanings[] = "\a\b\f\n\r\t\v\\'\"?";
    uint32_t value;
    if (take_digits(in, 8, 3, &value)) {
        buffer_putc(out, (char)value);
        return value <= UINT8_MAX;
    }
    if (!in->len)
        return false;
    const uint8_t letter = in->data[0];
    const char *const simple = letter ? strchr(letters, letter) : NULL;
    const size_t unicode_digits = letter == 'u' ? 4 : 8;
    *in = bytes_from(*in, 1);
    if (simple)
        buffer_putc(out, meanings[simple - letters]);
    else if (tolower(letter) == 'x' && take_digits(in, 16, 2, &value))
        buffer_putc(out, (char)value);
    else if (tolower(letter) == 'u' && take_digits(in, 16, unicode_digits, &value) == unicode_digits &&
             value <= LAST_CHARACTER)
        text_put(out, value);
    else
        return false;
    return true;
}

bool unescape(struct bytes *in, uint8_t quote, struct buffer *out)
{
    for (;;) {
        size_t plain = 0;
        while (plain < in->len && in->data[plain] != '\\' && in->data[plain] != quote && in->data[plain] != '\n')
            plain++;
        buffer_add(out, bytes_at(in->data, plain));
        *in = bytes_from(*in, plain);
        if (!in->len || in->data[0] != '\\')
            return true;
        struct bytes rest = bytes_from(*in, 1);
        if (!take_escape(&rest, out))
            return false;
        *in = rest;
    }
}
