#include "format/console/terminal_text.h"

#include "data/secrets.h"

size_t terminal_escape_len(struct bytes text)
{
    const uint8_t kind = text.len > 1 ? text.data[1] : 0;
    for (size_t i = kind == '[' || kind == ']' ? 2 : 1; i < text.len; i++) {
        const uint8_t c = text.data[i];
        if (c == '\n' || c == '\r' || c == ESCAPE)
            return i;
        if (kind == ']' ? c == '\a' : c >= (kind == '[' ? '@' : '0'))
            return i + 1;
    }
    return text.len;
}

/* Keras erases its bar with backspaces before it draws the next, so those at the end of a frame are left for the
 * carriage return. */
static void draw_frame(struct bytes frame, size_t line_start, struct buffer *out)
{
    bool has_drawn = false;
    while (bytes_ends(frame, "\n") || bytes_ends(frame, "\r") || bytes_ends(frame, "\b"))
        frame.len--;
    for (size_t i = 0; i < frame.len; i++) {
        const uint8_t c = frame.data[i];
        if (c == ESCAPE) {
            i += terminal_escape_len(bytes_from(frame, i)) - 1;
        } else if (c == '\b') {
            size_t len = out->len;
            while (len > line_start && ((uint8_t)out->at[--len] & 0xC0U) == 0x80)
                continue;
            buffer_truncate(out, len);
        } else if (c) {
            size_t len = 1;
            while (i + len < frame.len && frame.data[i + len] > ESCAPE)
                len++;
            if (!has_drawn)
                buffer_truncate(out, line_start);
            has_drawn = true;
            buffer_add(out, bytes_at(frame.data + i, len));
            i += len - 1;
        }
    }
}

void terminal_render(struct bytes printed, struct buffer *out)
{
    for (size_t line_start = out->len; printed.len;) {
        const struct bytes frame = bytes_cut_line(&printed);
        draw_frame(frame, line_start, out);
        if (bytes_ends(frame, "\n") && !terminal_line_is_transient(frame)) {
            buffer_putc(out, '\n');
            line_start = out->len;
        }
    }
}

struct logged_value terminal_entry(struct bytes printed, struct arena *arena)
{
    struct buffer text = {0};
    struct buffer spare = {0};
    terminal_render(printed, &text);
    const struct bytes lines = bytes_at(buffer_text(&text), text.len - bytes_ends(buffer_bytes(&text), "\n"));
    const struct logged_value value = {.form = FORM_CONSOLE,
                                       .encoded = arena_copy(arena, secrets_mask_text(lines, &spare))};
    buffer_free(&text);
    buffer_free(&spare);
    return value;
}
