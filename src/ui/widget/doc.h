/* Styled text that wraps and scrolls. Lines may be links, in which case a cursor moves over the lines. It skips blank
 * ones, and takes a wrapped line as one. */
#pragma once

#include "ui/widget/list.h"

struct doc_span {
    struct style style;
    size_t start, len;
};

struct doc_line {
    size_t first_span, start;
    int indent;
    uint64_t link;  /* defined by the owner; 0 for none */
    uint32_t wraps; /* how many lines above it the text started */
};

/* A zeroed one is empty. */
struct doc {
    struct buffer text;     /* with a newline wherever a line starts, other than by wrapping */
    VEC(struct span) found; /* parts of that to mark, in order */
    VEC(struct doc_span) spans;
    VEC(struct doc_line) lines;
    int width, column, hang;
    bool has_links;
    int shift; /* columns scrolled off to the left */
    struct list list;
};

/* Empties the text but keeps the position, for an area this wide. */
void doc_reset(struct doc *d, int width);
void doc_truncate(struct doc *d, size_t lines);
void doc_rewind(struct doc *d);
void doc_free(struct doc *d);

/* Starts a line. */
void doc_line(struct doc *d, int indent);
void doc_link(struct doc *d, uint64_t link);
void doc_text(struct doc *d, struct style style, struct bytes text);
/* Never wraps. */
void doc_span(struct doc *d, struct style style, struct bytes text);
void doc_puts(struct doc *d, struct style style, const char *text);
PRINTF_LIKE(3, 4) void doc_printf(struct doc *d, struct style style, const char *format, ...);
/* Pads to a column, or by one space if past it. The rest of the line wraps to there. */
void doc_tab(struct doc *d, int column);
/* A line of its own, after a blank one. */
PRINTF_LIKE(2, 3) void doc_heading(struct doc *d, const char *format, ...);
/* Starts a line with a faint label, and tabs to the column. */
void doc_label(struct doc *d, int column, const char *label);
/* A line for each line of the text, none of them wrapped. */
void doc_block(struct doc *d, int indent, struct style style, struct bytes text);

void doc_draw(struct doc *d, struct area a, bool focused);
bool doc_act(struct doc *d, enum action action);
/* Returns whether a link was clicked, which the cursor is then on. */
bool doc_point(struct doc *d, struct pointer pointer);
/* Under the cursor. */
uint64_t doc_current_link(const struct doc *d);
/* The line that shows a byte of the text, which must not be empty. */
size_t doc_line_at(const struct doc *d, size_t offset);
