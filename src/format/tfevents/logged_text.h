/* Logged text: a tensor of strings, of any rank. */
#pragma once

#include "format/tfevents/summary.h"

/* Strings to be read in order with tensor_string. A tensor of rank 2 or more has a column for each index of its last
 * axis, and any other has one column. */
struct logged_text {
    const struct tensor *cells; /* borrowed */
    size_t rows, columns;
};

bool logged_text_from_value(const struct logged_value *value, struct logged_text *out, struct error *err);
/* Appends the text with a tab between columns and a newline between rows. */
void logged_text_flatten(const struct logged_text *text, struct buffer *out);
