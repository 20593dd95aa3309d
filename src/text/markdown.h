/* The Markdown that trainers log, taken apart in place, in linear time. Lines are kept as they were written, and
 * single asterisks and underscores are plain text, since much that is logged is not prose. */
#pragma once

#include "base/bytes.h"

enum markdown_block_kind { MARKDOWN_LINE, MARKDOWN_HEADING, MARKDOWN_ITEM, MARKDOWN_FENCED, MARKDOWN_TABLE };

struct markdown_block {
    enum markdown_block_kind kind;
    struct bytes marker; /* an item's indent and bullet or number; a table's row of dashes */
    struct bytes head;   /* a table's first row */
    struct bytes text;   /* several lines if it is fenced, or a table's body */
};

enum markdown_span_kind { MARKDOWN_PLAIN, MARKDOWN_STRONG, MARKDOWN_CODE, MARKDOWN_BREAK };

struct markdown_span {
    enum markdown_span_kind kind;
    struct bytes text;
};

/* Each takes one part off the front of non-empty text. */
struct bytes markdown_next_line(struct bytes *rest);
struct markdown_block markdown_next_block(struct bytes *rest);
struct markdown_span markdown_next_span(struct bytes *rest);
/* For what markdown_cells leaves of a table's row. */
struct bytes markdown_next_cell(struct bytes *rest);
struct bytes markdown_cells(struct bytes row);
