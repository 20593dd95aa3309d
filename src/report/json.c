#include "report/json.h"

#include "base/text.h"

#include <math.h>

static bool is_plain(uint8_t byte)
{
    return byte >= 0x20 && byte < 0x7F && byte != '"' && byte != '\\';
}

void json_string(struct buffer *out, struct bytes text)
{
    buffer_putc(out, '"');
    while (text.len) {
        size_t plain = 0;
        while (plain < text.len && is_plain(text.data[plain]))
            plain++;
        buffer_add(out, bytes_at(text.data, plain));
        text = bytes_from(text, plain);
        if (!text.len)
            break;
        const uint32_t c = text_next(&text);
        if (c == '"' || c == '\\' || c == '\n' || c == '\t')
            buffer_printf(out, "\\%c", c == '\n' ? 'n' : c == '\t' ? 't' : (int)c);
        else if (c <= 0xFFFF && !text_is_visible(c))
            buffer_printf(out, "\\u%04x", c);
        else
            text_put(out, c);
    }
    buffer_putc(out, '"');
}

static void put_base64(struct buffer *out, struct bytes bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes.len; at += 3) {
        const size_t count = MIN(bytes.len - at, 3);
        uint32_t group = 0;
        for (size_t i = 0; i < count; i++)
            group |= (uint32_t)bytes.data[at + i] << (16 - 8 * i);
        char *const encoded = buffer_extend(out, 4);
        for (size_t i = 0; i < 4; i++)
            encoded[i] = (char)(i <= count ? digits[group >> (18 - 6 * i) & 63] : '=');
    }
}

void json_bytes(struct buffer *out, struct bytes bytes)
{
    if (text_is_utf8(bytes)) {
        json_string(out, bytes);
        return;
    }
    buffer_puts(out, "{\"base64\":\"");
    put_base64(out, bytes);
    buffer_puts(out, "\"}");
}

void json_number(struct buffer *out, struct number n)
{
    const bool quoted = !isfinite(number_real(n));
    if (quoted)
        buffer_putc(out, '"');
    const size_t start = out->len;
    buffer_truncate(out, start + number_format(n, buffer_extend(out, NUMBER_TEXT_MAX)));
    if (quoted)
        buffer_putc(out, '"');
}
