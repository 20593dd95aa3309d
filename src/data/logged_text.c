#include "data/logged_text.h"

#include "base/limits.h"

bool logged_text_from_value(const struct logged_value *value, struct logged_text *out, struct error *err)
{
    const struct tensor *const t = &value->tensor;
    *out = (struct logged_text){value, 1, 1};
    if (value->form == FORM_CONSOLE)
        return true;
    if (value->form != FORM_TENSOR || t->dtype != DTYPE_STRING)
        return FAIL(err, "not text: expected a tensor of strings");
    if (t->fault)
        return FAIL(err, "%s", t->fault);
    if (t->count > LIMIT_TEXT_CELLS)
        return FAIL(err, "the text has more cells than the limit of %d", LIMIT_TEXT_CELLS);
    /* A tensor that stores too few strings repeats the last, so the text can be far longer than its record. */
    uint64_t len = 0;
    for (uint64_t i = 0; i < t->count; i++)
        len += tensor_string(t, i).len;
    if (len > LIMIT_TEXT_BYTES)
        return FAIL(err, "the text is longer than the limit of %d MiB", LIMIT_TEXT_BYTES >> 20);
    const size_t columns = t->count && t->shape.rank >= 2 ? (size_t)t->shape.sizes[t->shape.rank - 1] : 1;
    *out = (struct logged_text){value, t->count / columns, columns};
    return true;
}

void logged_text_flatten(const struct logged_text *text, struct buffer *out)
{
    for (size_t i = 0; i < text->rows * text->columns; i++) {
        if (i)
            buffer_putc(out, i % text->columns ? '\t' : '\n');
        buffer_add(out, logged_text_cell(text, i));
    }
}
