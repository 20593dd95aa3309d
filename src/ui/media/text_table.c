#include "ui/media/text_table.h"

#include "base/limits.h"
#include "text/markdown.h"
#include "ui/media/text_layout.h"

enum { GAP = 2, NARROWEST_WRAP = 12 };

static size_t cells_in_row(const struct text_table *t)
{
    return t->cells.len - (t->row_ends.len ? VEC_LAST(&t->row_ends) : 0);
}

static void end_cell(struct text_table *t)
{
    const size_t column = cells_in_row(t);
    for (struct bytes rest = buffer_bytes(&t->cell); rest.len;) {
        const int width = text_width(markdown_next_line(&rest));
        t->widths[column] = MAX(t->widths[column], width);
    }
    VEC_PUSH(&t->cells, arena_copy(&t->arena, buffer_bytes(&t->cell)));
    t->columns = MAX(t->columns, column + 1);
    buffer_truncate(&t->cell, 0);
}

void text_table_add(struct text_table *t, struct bytes markdown)
{
    buffer_repeat(&t->cell, " ", t->cell.len ? GAP : 0);
    while (markdown.len) {
        const struct markdown_span span = markdown_next_span(&markdown);
        buffer_add(&t->cell, span.kind == MARKDOWN_BREAK ? bytes_of("\n") : span.text);
    }
    if (cells_in_row(t) < LIMIT_TABLE_COLUMNS - 1)
        end_cell(t);
}

void text_table_end_row(struct text_table *t)
{
    if (t->cell.len)
        end_cell(t);
    VEC_PUSH(&t->row_ends, t->cells.len);
}

static int width_when_capped(const struct text_table *t, int cap)
{
    int width = -GAP;
    for (size_t i = 0; i < t->columns; i++)
        width += MIN(t->widths[i], cap) + GAP;
    return width;
}

static void fit_columns(struct text_table *t, int room)
{
    int cap = MAX(room, NARROWEST_WRAP);
    while (cap > NARROWEST_WRAP && width_when_capped(t, cap) > room)
        cap--;
    for (size_t i = 0; i < t->columns; i++)
        t->widths[i] = MIN(t->widths[i], cap);
}

static struct bytes take_line(struct bytes *cell, int width)
{
    struct bytes start = bytes_at(cell->data, MIN(text_fit(*cell, width) + GLYPHS_PER_CHARACTER, cell->len));
    const struct bytes first = markdown_next_line(&start);
    const size_t len = wrap_point(first, width);
    *cell = bytes_from(*cell, len);
    *cell = bytes_from(*cell, bytes_starts(*cell, "\r\n")
                                  ? 2
                                  : bytes_starts(*cell, "\n") || bytes_starts(*cell, " ") || bytes_starts(*cell, "\r"));
    return bytes_at(first.data, len);
}

static void pad(struct doc *doc, int column)
{
    static const char blanks[] = "                ";
    while (doc->column < column)
        doc_span(doc, PLAIN, bytes_at(blanks, MIN((size_t)(column - doc->column), strlen(blanks))));
}

static void write_row(const struct text_table *t, struct bytes *cells, size_t count, struct style style,
                      struct doc *doc)
{
    for (bool more = true; more && !text_layout_is_full(doc);) {
        more = false;
        doc_line(doc, 0);
        for (int i = 0, x = 0; (size_t)i < count; x += t->widths[i++] + GAP) {
            const struct bytes line = take_line(&cells[i], t->widths[i]);
            more = more || cells[i].len;
            if (line.len) {
                pad(doc, x + (t->to_right[i] ? t->widths[i] - text_width(line) : 0));
                doc_span(doc, style, line);
            }
        }
    }
}

static void underline(const struct text_table *t, struct doc *doc)
{
    struct buffer rule = {0};
    for (size_t i = 0; i < t->columns; i++) {
        buffer_repeat(&rule, " ", i ? GAP : 0);
        buffer_repeat(&rule, "─", t->widths[i]);
    }
    doc_line(doc, 0);
    doc_span(doc, FAINT, buffer_bytes(&rule));
    buffer_free(&rule);
}

void text_table_finish(struct text_table *t, struct doc *doc)
{
    fit_columns(t, doc->width);
    for (size_t row = 0, first = 0; t->cells.len && row < t->row_ends.len; first = t->row_ends.at[row++]) {
        const bool is_head = t->has_head && row == 0;
        write_row(t, t->cells.at + first, t->row_ends.at[row] - first, is_head ? STRONG : PLAIN, doc);
        if (is_head)
            underline(t, doc);
    }
    VEC_FREE(&t->cells);
    VEC_FREE(&t->row_ends);
    buffer_free(&t->cell);
    arena_free(&t->arena);
}
