#include "load/fetch/preview.h"

#include "base/human.h"
#include "base/text.h"

#include <ctype.h>

/* Binary data is hardly readable, so it gets only part of the room. */
enum { DIGITS = 6, LEAST_ROOM = 12, ROOM_PER_BINARY_BYTE = 6, MOST_BINARY_BYTES = 64, TEXT_SAMPLE = 256 };

/* The length of the whole characters that start within `room`; 0 if the bytes do not start like text. */
static size_t text_prefix(struct bytes bytes, size_t room)
{
    size_t shown = 0;
    for (struct bytes rest = bytes; rest.len && bytes.len - rest.len < MAX(room, TEXT_SAMPLE);) {
        const size_t start = bytes.len - rest.len;
        const uint32_t c = text_next(&rest);
        const size_t end = bytes.len - rest.len;
        if ((c == REPLACEMENT_CHARACTER && end - start == 1) || (c < ' ' && !isspace((int)c) && c != '\033'))
            return 0;
        shown = start < room ? end : shown;
    }
    return shown;
}

static void put_binary(struct buffer *out, struct bytes bytes)
{
    for (size_t i = 0; i < bytes.len; i++) {
        const uint8_t c = bytes.data[i];
        buffer_printf(out, c == '\'' || c == '\\' ? "\\%c" : c >= ' ' && c <= '~' ? "%c" : "\\x%02x", c);
    }
}

void preview_media(struct buffer *out, const struct media_item *item)
{
    for (const char *letter = media_format_name(item->format); *letter; letter++)
        buffer_putc(out, (char)(item->format == MEDIA_UNKNOWN ? *letter : toupper(*letter)));
    if (item->width && item->height)
        buffer_printf(out, " %u×%u", item->width, item->height);
    if (item->sample_rate)
        buffer_printf(out, " %s s, %u Hz, %s", human_real(item->seconds, 3).text, item->sample_rate,
                      human_plural(item->channels, "channel").text);
    buffer_printf(out, ", %s", human_bytes(item->encoded.len).text);
}

void preview_bytes(struct buffer *out, struct bytes bytes, size_t room)
{
    room = MAX(room, LEAST_ROOM);
    const size_t text = text_prefix(bytes, room);
    const bool is_text = text || !bytes.len;
    const struct media_item item = is_text ? (struct media_item){0} : media_identify(bytes);
    if (item.format != MEDIA_UNKNOWN) {
        buffer_putc(out, '<');
        preview_media(out, &item);
        buffer_putc(out, '>');
        return;
    }
    const size_t shown = is_text ? text : MIN(bytes.len, CLAMP(room / ROOM_PER_BINARY_BYTE, 6, MOST_BINARY_BYTES));
    buffer_puts(out, is_text ? "\"" : "b'");
    (is_text ? buffer_add : put_binary)(out, bytes_at(bytes.data, shown));
    buffer_repeat(out, "…", shown < bytes.len);
    buffer_puts(out, is_text ? "\"" : "'");
    if (shown < bytes.len)
        buffer_printf(out, " (%s)", human_bytes(bytes.len).text);
}

void preview_number(struct buffer *out, struct number n, bool exact)
{
    const bool rounded = !exact && (n.type == NUMBER_F32 || n.type == NUMBER_F64);
    buffer_puts(out, (rounded ? human_real(n.real, DIGITS) : human_exact(n)).text);
}

void preview_type(struct buffer *out, enum feature_type type, bool is_sequence)
{
    buffer_puts(out, type ? feature_type_name(type) : is_sequence ? "" : "-");
    buffer_puts(out, !is_sequence ? "" : type ? " sequence" : "sequence");
}

static bool put_values(struct buffer *out, struct value_list values, size_t end, bool exact)
{
    for (bool first = true; values.left; first = false) {
        buffer_repeat(out, ", ", !first);
        if (!first && out->len >= end) {
            buffer_puts(out, "…");
            return false;
        }
        if (values.type == FEATURE_BYTES)
            preview_bytes(out, value_take_bytes(&values), end - MIN(out->len, end));
        else
            preview_number(out, value_take_number(&values), exact);
    }
    return true;
}

bool preview_feature(struct buffer *out, struct feature f, struct preview how)
{
    const size_t end = out->len + how.room;
    bool whole = true;
    bool first = true;
    for (struct value_list values; feature_take(&f, &values); first = false) {
        buffer_repeat(out, " ", !first);
        if (!first && out->len >= end) {
            buffer_puts(out, "…");
            return false;
        }
        buffer_repeat(out, "[", f.is_sequence);
        whole = put_values(out, values, end, how.exact);
        buffer_repeat(out, "]", f.is_sequence);
    }
    return whole;
}
