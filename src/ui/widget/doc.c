#include "ui/widget/doc.h"

enum { MARGINS = 2, SHIFT_COLUMNS = 16, WHEEL_LINES = 3 };

void doc_reset(struct doc *d, int width)
{
    buffer_truncate(&d->text, 0);
    d->spans.len = d->lines.len = d->found.len = 0;
    d->width = MAX(width - MARGINS, 1);
    d->has_links = false;
}

void doc_truncate(struct doc *d, size_t lines)
{
    if (lines >= d->lines.len)
        return;
    buffer_truncate(&d->text, d->lines.at[lines].start);
    d->spans.len = d->lines.at[lines].first_span;
    d->lines.len = lines;
}

void doc_rewind(struct doc *d)
{
    d->list.cursor = d->list.top = 0;
    d->shift = 0;
}

void doc_free(struct doc *d)
{
    buffer_free(&d->text);
    VEC_FREE(&d->found);
    VEC_FREE(&d->spans);
    VEC_FREE(&d->lines);
}

static void start_line(struct doc *d, int indent, uint64_t link, uint32_t wraps)
{
    VEC_PUSH(&d->lines, (struct doc_line){d->spans.len, d->text.len, indent, link, wraps});
    d->column = d->hang = indent;
}

void doc_line(struct doc *d, int indent)
{
    buffer_repeat(&d->text, "\n", d->lines.len > 0);
    start_line(d, indent, 0, 0);
}

void doc_link(struct doc *d, uint64_t link)
{
    const size_t last = d->lines.len - 1;
    for (size_t i = last - d->lines.at[last].wraps; i <= last; i++)
        d->lines.at[i].link = link;
    d->has_links = true;
}

void doc_span(struct doc *d, struct style style, struct bytes text)
{
    VEC_PUSH(&d->spans, (struct doc_span){style, d->text.len, text.len});
    buffer_add(&d->text, text);
    d->column += text_width(text);
}

void doc_text(struct doc *d, struct style style, struct bytes text)
{
    while (text.len) {
        const int room = d->width - d->column;
        const size_t len = wrap_point(text, room);
        const bool splits_word = len < text.len && text.data[len - 1] != ' ' && text.data[len] != ' ';
        const bool fits_below = splits_word && text_fit(text, d->width - d->hang) == text.len;
        if (d->column <= d->hang || (room > 0 && !fits_below)) {
            doc_span(d, style, bytes_at(text.data, len));
            text = bytes_from(text, len);
        }
        if (text.len) {
            buffer_repeat(&d->text, " ", text.data[0] == ' ');
            start_line(d, MIN(d->hang, d->width / 2), VEC_LAST(&d->lines).link, VEC_LAST(&d->lines).wraps + 1);
            text = bytes_from(text, text.data[0] == ' ');
        }
    }
}

void doc_puts(struct doc *d, struct style style, const char *text)
{
    doc_text(d, style, bytes_of(text));
}

PRINTF_LIKE(3, 0) static void doc_vprintf(struct doc *d, struct style style, const char *format, va_list args)
{
    struct buffer text = {0};
    buffer_vprintf(&text, format, args);
    doc_text(d, style, buffer_bytes(&text));
    buffer_free(&text);
}

void doc_printf(struct doc *d, struct style style, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    doc_vprintf(d, style, format, args);
    va_end(args);
}

void doc_tab(struct doc *d, int column)
{
    const int padding = MAX(column - d->column, d->column > 0);
    VEC_PUSH(&d->spans, (struct doc_span){PLAIN, d->text.len, (size_t)padding});
    buffer_repeat(&d->text, " ", padding);
    d->column += padding;
    d->hang = MIN(column, d->width / 2);
}

void doc_heading(struct doc *d, const char *format, ...)
{
    if (d->lines.len)
        doc_line(d, 0);
    doc_line(d, 0);
    va_list args;
    va_start(args, format);
    doc_vprintf(d, ACCENT, format, args);
    va_end(args);
}

void doc_label(struct doc *d, int column, const char *label)
{
    doc_line(d, 0);
    doc_puts(d, FAINT, label);
    doc_tab(d, column);
}

void doc_block(struct doc *d, int indent, struct style style, struct bytes text)
{
    while (text.len) {
        doc_line(d, indent);
        doc_span(d, style, bytes_cut(&text, '\n'));
    }
}

static size_t spans_end(const struct doc *d, size_t line)
{
    return line + 1 < d->lines.len ? d->lines.at[line + 1].first_span : d->spans.len;
}

static struct bytes doc_line_text(const struct doc *d, size_t line)
{
    const size_t first = d->lines.at[line].first_span;
    const size_t end = spans_end(d, line);
    if (first == end)
        return bytes_of("");
    const size_t start = d->spans.at[first].start;
    return bytes_at(buffer_text(&d->text) + start, d->spans.at[end - 1].start + d->spans.at[end - 1].len - start);
}

size_t doc_line_at(const struct doc *d, size_t offset)
{
    size_t lo = 0;
    for (size_t hi = d->lines.len; hi - lo > 1;) {
        const size_t middle = lo + (hi - lo) / 2;
        *(d->lines.at[middle].start <= offset ? &lo : &hi) = middle;
    }
    return lo;
}

static void mark(struct area row, int x, struct bytes text, struct span part)
{
    area_text(row, x + text_width(bytes_at(text.data, part.start)), 0, MATCH,
              bytes_at(text.data + part.start, part.end - part.start));
}

static void mark_found(const struct doc *d, size_t line, struct area row, int x)
{
    const struct bytes text = doc_line_text(d, line);
    const size_t start = d->lines.at[line].start;
    size_t first = 0;
    for (size_t hi = d->found.len; first < hi;) {
        const size_t middle = first + (hi - first) / 2;
        if (d->found.at[middle].end <= start)
            first = middle + 1;
        else
            hi = middle;
    }
    for (size_t i = first; i < d->found.len && d->found.at[i].start < start + text.len; i++)
        mark(row, x, text,
             (struct span){MAX(d->found.at[i].start, start) - start, MIN(d->found.at[i].end - start, text.len)});
}

static void draw_line(const struct doc *d, size_t line, struct area row)
{
    const int start = d->lines.at[line].indent - d->shift;
    int x = start;
    for (size_t i = d->lines.at[line].first_span; i < spans_end(d, line); i++) {
        const struct doc_span *const span = &d->spans.at[i];
        x = area_text(row, x, 0, span->style, bytes_at(buffer_text(&d->text) + span->start, span->len));
    }
    mark_found(d, line, row, start);
    if (x > row.width)
        area_text(row, row.width - 1, 0, FAINT, bytes_of("→"));
}

/* A wrapped text taller than the area has a cursor stop for each screenful, so that all of it can be read. */
static bool is_stop(const struct doc *d, size_t line)
{
    enum { SCROLL_MARGINS = 4 };
    return d->lines.at[line].wraps % (uint32_t)MAX(d->list.area.height - SCROLL_MARGINS, 2) == 0 &&
           doc_line_text(d, line).len;
}

/* Moves the cursor to a line that it may rest on: the next if `forward` and there is one, and else the one before. */
static void settle(struct doc *d, bool forward)
{
    if (!d->has_links || d->list.cursor >= d->lines.len)
        return;
    size_t line = d->list.cursor;
    while (forward && line + 1 < d->lines.len && !is_stop(d, line))
        line++;
    while (line > 0 && !is_stop(d, line))
        line--;
    d->list.cursor = line;
}

/* Brings the whole of the cursor's text into sight, and returns its last line. */
static size_t place_cursor(struct doc *d, struct area a)
{
    d->list.area = a;
    settle(d, false);
    const size_t first = d->list.cursor;
    size_t last = first;
    while (last + 1 < d->lines.len && d->lines.at[last + 1].wraps && !is_stop(d, last + 1))
        last++;
    d->list.top = MAX(d->list.top + (size_t)a.height, last + 1) - (size_t)a.height;
    list_place(&d->list, a);
    return last;
}

void doc_draw(struct doc *d, struct area a, bool focused)
{
    struct list *const list = &d->list;
    list_resize(list, d->lines.len);
    size_t last = 0;
    if (d->has_links) {
        last = place_cursor(d, a);
    } else {
        list->area = a;
        list->top = list->cursor = MIN(list->cursor, list->count - MIN(list->count, (size_t)a.height));
        draw_scrollbar(a, list->top, list->count);
    }
    const bool has_cursor = d->has_links && focused;
    for (size_t i = list->top; i < list_end(list); i++)
        draw_line(d, i, has_cursor ? list_row(list, i) : area_part(a, 1, (int)(i - list->top), a.width - MARGINS, 1));
    if (has_cursor)
        area_highlight(area_part(a, 0, (int)(list->cursor - list->top), a.width, (int)(last + 1 - list->cursor)), true);
}

static bool overflows(const struct doc *d)
{
    for (size_t i = d->list.top; i < MIN(list_end(&d->list), d->lines.len); i++)
        if (d->lines.at[i].indent + text_width(doc_line_text(d, i)) - d->shift > d->list.area.width - MARGINS)
            return true;
    return false;
}

bool doc_act(struct doc *d, enum action action)
{
    if (action == ACT_PAN_RIGHT || action == ACT_RIGHT)
        d->shift += overflows(d) ? SHIFT_COLUMNS : 0;
    else if (action == ACT_PAN_LEFT || action == ACT_LEFT)
        d->shift = MAX(d->shift - SHIFT_COLUMNS, 0);
    else if (list_act(&d->list, action))
        settle(d, action == ACT_DOWN || action == ACT_PAGE_DOWN);
    else
        return false;
    return true;
}

bool doc_point(struct doc *d, struct pointer pointer)
{
    if (pointer.gesture == GESTURE_PRESS)
        return d->has_links && list_point(&d->list, pointer) != TOUCH_NONE && doc_current_link(d);
    for (int i = 0; i < WHEEL_LINES; i++)
        list_point(&d->list, pointer);
    settle(d, pointer.gesture == GESTURE_WHEEL_DOWN);
    return false;
}

uint64_t doc_current_link(const struct doc *d)
{
    return d->list.cursor < d->lines.len ? d->lines.at[d->list.cursor].link : 0;
}
