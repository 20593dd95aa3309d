#include "draw/pen.h"

#include "query/chart/sparkline.h"

void pen_text(struct area *row, struct style style, struct bytes text)
{
    const int end = area_text(*row, 0, 0, style, text);
    if (end > row->width)
        area_text(*row, row->width - 1, 0, style, bytes_of("…"));
    area_take_left(row, end);
}

void pen_puts(struct area *row, struct style style, const char *text)
{
    pen_text(row, style, bytes_of(text));
}

void pen_printf(struct area *row, struct style style, const char *format, ...)
{
    struct buffer text = {0};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&text, format, args);
    va_end(args);
    pen_text(row, style, buffer_bytes(&text));
    buffer_free(&text);
}

void pen_right(struct area *row, int width, struct style style, const char *text)
{
    const int needed = text_width(bytes_of(text));
    struct area column = area_take_right(row, width ? width : needed);
    column = area_take_right(&column, needed);
    pen_puts(&column, style, text);
}

static void pen_part(struct area *row, struct style style, struct bytes name, struct span part,
                     const struct span *match)
{
    const size_t start = match ? CLAMP(match->start, part.start, part.end) : part.end;
    const size_t end = match ? CLAMP(match->end, start, part.end) : part.end;
    pen_text(row, style, bytes_at(name.data + part.start, start - part.start));
    pen_text(row, MATCH, bytes_at(name.data + start, end - start));
    pen_text(row, style, bytes_at(name.data + end, part.end - end));
}

void pen_name(struct area *row, struct style style, struct bytes name, const struct span *match)
{
    const int excess = text_width(name) - row->width;
    if (name.len == 0) {
        pen_puts(row, FAINT, "(no name)");
    } else if (excess <= 0 || row->width < 5) {
        pen_part(row, style, name, (struct span){0, name.len}, match);
    } else {
        const size_t head = text_fit(name, row->width / 3);
        struct bytes tail = bytes_from(name, head + text_fit(bytes_from(name, head), excess));
        pen_part(row, style, name, (struct span){0, head}, match);
        pen_puts(row, FAINT, "…");
        while (text_width(tail) > row->width)
            text_next(&tail);
        pen_part(row, style, name, (struct span){name.len - tail.len, name.len}, match);
    }
}

void pen_matched(struct area *row, struct style style, struct bytes name, struct regex *re)
{
    struct span match;
    pen_name(row, style, name, regex_find(re, name, false, &match) ? &match : NULL);
}

void pen_sparkline(struct area *row, struct style style, const struct series *series)
{
    int8_t levels[SPARKLINE_MAX];
    const int count = sparkline_levels(series, row->width, levels);
    const int width = count > 1 ? row->width : count;
    for (int i = 0; i < width; i++) {
        const int8_t level = levels[i * count / width];
        pen_puts(row, level == SPARKLINE_NONFINITE ? BAD : style, sparkline_glyph(level));
    }
}

struct area draw_box(struct area a, bool focused, struct area *title)
{
    const struct style style = focused ? (struct style){.fg = COLOUR_ACCENT, .attributes = BOLD} : FAINT;
    const int right = a.width - 1;
    const int bottom = a.height - 1;
    area_fill(area_row(a, 0), focused && text_is_ascii() ? "=" : "─", style);
    area_fill(area_row(a, bottom), "─", style);
    area_fill(area_part(a, 0, 0, 1, a.height), "│", style);
    area_fill(area_part(a, right, 0, 1, a.height), "│", style);
    area_text(a, 0, bottom, style, bytes_of("└"));
    area_text(a, right, bottom, style, bytes_of("┘"));
    area_text(a, 0, 0, style, bytes_of("┌"));
    area_text(a, right, 0, style, bytes_of("┐"));
    *title = area_part(a, 1, 0, a.width - 3, 1);
    return area_part(a, 1, 1, a.width - 2, a.height - 2);
}

size_t wrap_point(struct bytes text, int width)
{
    const size_t fit = text_fit(text, width);
    if (fit == text.len)
        return fit;
    for (size_t at = fit; at > fit / 2; at--)
        if (text.data[at - 1] == ' ')
            return at;
    struct bytes rest = text;
    text_next(&rest);
    return MAX(fit, text.len - rest.len);
}

void draw_message(struct area a, struct style style, const char *format, ...)
{
    struct buffer message = {0};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&message, format, args);
    va_end(args);
    const int width = MAX(a.width - 4, 1);
    int y = MAX(0, (a.height - 1 - text_width(buffer_bytes(&message)) / width) / 2);
    for (struct bytes rest = buffer_bytes(&message); rest.len && y < a.height; y++) {
        const struct bytes line = bytes_at(rest.data, wrap_point(rest, width));
        area_text(a, (a.width - text_width(line)) / 2, y, style, line);
        rest = bytes_from(rest, line.len);
    }
    buffer_free(&message);
}

void draw_scrollbar(struct area rows, size_t top, size_t count)
{
    const size_t height = (size_t)rows.height;
    if (count <= height || !rows.width || !height)
        return;
    const size_t length = MAX(height * height / count, 1);
    const size_t start = (height - length) * MIN(top, count - height) / MAX(count - height, 1);
    area_fill(area_part(canvas_area(rows.canvas), rows.x + rows.width, rows.y + (int)start, 1, (int)length), "┃",
              PLAIN);
}
