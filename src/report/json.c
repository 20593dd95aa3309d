#include "report/json.h"

#include "base/text.h"

#include <math.h>

static bool is_plain(uint8_t byte)
{
    return byte >= 0x20 && byte < 0x7F && byte != '"' && byte != '\\';
}

void json_quote(struct buffer *out, struct bytes text)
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

void json_bytes(struct buffer *out, struct bytes bytes)
{
    if (text_is_utf8(bytes)) {
        json_quote(out, bytes);
        return;
    }
    buffer_puts(out, "{\"base64\":\"");
    buffer_add_base64(out, bytes);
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

void json_element(struct buffer *out, enum dtype type, const uint8_t *element)
{
    const struct dtype_info *const info = dtype_info(type);
    if (info->class == CLASS_BOOL) {
        buffer_puts(out, element[0] ? "true" : "false");
    } else if (info->class == CLASS_COMPLEX) {
        buffer_putc(out, '[');
        json_number(out, dtype_load(type, element));
        buffer_putc(out, ',');
        json_number(out, dtype_load(type, element + info->size / 2));
        buffer_putc(out, ']');
    } else {
        json_number(out, dtype_load(type, element));
    }
}
