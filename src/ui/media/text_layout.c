#include "ui/media/text_layout.h"

#include "base/limits.h"
#include "base/text_encoding.h"
#include "text/markdown.h"
#include "ui/media/text_table.h"

#define CODE ((struct style){.fg = COLOUR_GOOD})

struct bytes text_layout_start(struct bytes text)
{
    text = bytes_from(text, text_utf8_mark_len(text));
    return bytes_at(text.data, MIN(text.len, LIMIT_SHOWN_TEXT_BYTES));
}

bool text_layout_is_full(const struct doc *doc)
{
    enum { ROOM_FOR_PADDING = 4, SPANS_PER_LINE = 8 };
    return doc->lines.len >= LIMIT_SHOWN_TEXT_LINES || doc->text.len / ROOM_FOR_PADDING >= LIMIT_SHOWN_TEXT_BYTES ||
           doc->spans.len / SPANS_PER_LINE >= LIMIT_SHOWN_TEXT_LINES;
}

void text_layout_words(struct doc *doc, struct style style, struct bytes text)
{
    enum { TAB_STOP = 4 };
    while (text.len && !text_layout_is_full(doc)) {
        const size_t len = text.len;
        const struct bytes part = bytes_cut(&text, '\t');
        doc_text(doc, style, part);
        if (part.len < len)
            doc_text(doc, PLAIN, bytes_at("    ", (size_t)(TAB_STOP - doc->column % TAB_STOP)));
    }
}

static void write_lines(struct doc *doc, struct style style, struct bytes text)
{
    while (text.len && !text_layout_is_full(doc)) {
        doc_line(doc, 0);
        text_layout_words(doc, style, markdown_next_line(&text));
    }
}

void text_layout_raw(struct doc *doc, struct bytes text)
{
    write_lines(doc, PLAIN, text);
}

static void write_spans(struct doc *doc, struct style style, struct bytes text)
{
    while (text.len && !text_layout_is_full(doc)) {
        const struct markdown_span span = markdown_next_span(&text);
        if (span.kind == MARKDOWN_BREAK)
            doc_line(doc, doc->hang);
        const struct style strong = {style.fg, 0, BOLD};
        text_layout_words(doc,
                          span.kind == MARKDOWN_STRONG ? strong
                          : span.kind == MARKDOWN_CODE ? CODE
                                                       : style,
                          span.text);
    }
}

static void add_row(struct text_table *table, struct bytes row)
{
    for (struct bytes rest = markdown_cells(row); rest.len;)
        text_table_add(table, markdown_next_cell(&rest));
    text_table_end_row(table);
}

static void write_table(struct doc *doc, struct markdown_block block)
{
    struct text_table table = {.has_head = true};
    struct bytes dashes = markdown_cells(block.marker);
    for (size_t i = 0; dashes.len && i < LIMIT_TABLE_COLUMNS; i++) {
        const struct bytes cell = markdown_next_cell(&dashes);
        table.to_right[i] = bytes_ends(cell, ":") && !bytes_starts(cell, ":");
    }
    add_row(&table, block.head);
    while (block.text.len)
        add_row(&table, markdown_next_line(&block.text));
    text_table_finish(&table, doc);
}

static void write_line(struct doc *doc, struct markdown_block block)
{
    doc_line(doc, 0);
    doc_text(doc, ACCENT, block.marker);
    doc->hang = MIN(doc->column, doc->width / 2);
    write_spans(doc, block.kind == MARKDOWN_HEADING ? ACCENT : PLAIN, block.text);
}

void text_layout_markdown(struct doc *doc, struct bytes text)
{
    while (text.len && !text_layout_is_full(doc)) {
        const struct markdown_block block = markdown_next_block(&text);
        if (block.kind == MARKDOWN_TABLE)
            write_table(doc, block);
        else if (block.kind == MARKDOWN_FENCED)
            write_lines(doc, CODE, block.text);
        else
            write_line(doc, block);
    }
}

void text_layout_tensor(struct doc *doc, const struct logged_text *text)
{
    struct text_table table = {0};
    size_t room = LIMIT_SHOWN_TEXT_BYTES;
    for (size_t i = 0; room && i < text->rows * text->columns && !text_layout_is_full(doc); i++) {
        struct bytes cell = text_layout_start(logged_text_cell(text, i));
        cell.len = MIN(cell.len, room);
        room -= cell.len;
        if (text->columns == 1) {
            text_layout_markdown(doc, cell.len ? cell : bytes_of("\n"));
            continue;
        }
        text_table_add(&table, cell);
        if ((i + 1) % text->columns == 0 || !room)
            text_table_end_row(&table);
    }
    text_table_finish(&table, doc);
}

/* A pattern that starts with ^ would match again at the start of what is left. */
static void search_line(struct doc *doc, struct regex *re, bool once, struct bytes line)
{
    struct span hit;
    while (line.len && doc->found.len < LIMIT_TEXT_MATCHES && regex_find(re, line, false, &hit)) {
        const size_t offset = (size_t)((const char *)line.data - doc->text.at);
        if (hit.end > hit.start)
            VEC_PUSH(&doc->found, (struct span){offset + hit.start, offset + hit.end});
        line = bytes_from(line, once ? line.len : hit.end);
        if (hit.end == hit.start && line.len)
            text_next(&line);
    }
}

bool text_layout_search(struct doc *doc, struct bytes pattern, struct error *err)
{
    struct regex *const re = regex_compile(pattern, err);
    for (struct bytes rest = buffer_bytes(&doc->text); re && rest.len;)
        search_line(doc, re, bytes_starts(pattern, "^"), bytes_cut(&rest, '\n'));
    const bool searched = re && !regex_gave_up(re, err);
    regex_free(re);
    return searched;
}
