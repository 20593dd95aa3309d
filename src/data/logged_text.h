/* Logged text: a tensor of strings, of any rank, or lines of a console. */
#pragma once

#include "base/buffer.h"
#include "data/logged_value.h"

/* A tensor of rank 2 or more has a column for each index of its last axis, and any other has one column. A console's
 * lines are one cell. */
struct logged_text {
    const struct logged_value *value; /* borrowed */
    size_t rows, columns;
};

/* Cells are numbered row by row. */
static inline struct bytes logged_text_cell(const struct logged_text *text, size_t index)
{
    return text->value->form == FORM_CONSOLE ? text->value->encoded : tensor_string(&text->value->tensor, index);
}

bool logged_text_from_value(const struct logged_value *value, struct logged_text *out, struct error *err);
/* Appends the text with a tab between columns and a newline between rows. */
void logged_text_flatten(const struct logged_text *text, struct buffer *out);
