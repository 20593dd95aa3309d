/* Cells of text lined up in columns. Any thread. */
#pragma once

#include "base/arena.h"
#include "base/limits.h"
#include "ui/widget/doc.h"

/* A zeroed one is empty. */
struct text_table {
    VEC(struct bytes) cells;
    VEC(size_t) row_ends;
    size_t columns;
    int widths[LIMIT_TABLE_COLUMNS];
    bool to_right[LIMIT_TABLE_COLUMNS];
    bool has_head;
    struct buffer cell;
    struct arena arena;
};

/* Takes a cell's Markdown. */
void text_table_add(struct text_table *t, struct bytes markdown);
void text_table_end_row(struct text_table *t);
/* Adds the rows to the doc, with the widest cells wrapped so that they fit if they can, and frees the table. */
void text_table_finish(struct text_table *t, struct doc *doc);
