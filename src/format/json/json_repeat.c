#include "format/json/json_repeat.h"

#include "base/decimal.h"

#include <ctype.h>

static bool needs_no_escape(const char *key)
{
    while ((uint8_t)*key >= ' ' && *key != '"' && *key != '\\')
        key++;
    return !*key;
}

void json_repeat_learn(struct buffer *keys, const json_object *object)
{
    buffer_truncate(keys, 0);
    for (const struct lh_entry *at = json_members(object); at; at = lh_entry_next(at)) {
        if (!json_is_number(lh_entry_v(at)) || !needs_no_escape(json_key(at))) {
            buffer_truncate(keys, 0);
            return;
        }
        buffer_putc(keys, '"');
        buffer_puts(keys, json_key(at));
        buffer_putc(keys, '"');
    }
}

/* Takes the text and one space after it, if there is one. */
static bool take(struct bytes *line, struct bytes text)
{
    if (line->len < text.len || memcmp(line->data, text.data, text.len) != 0)
        return false;
    *line = bytes_from(*line, text.len + (line->len > text.len && line->data[text.len] == ' '));
    return true;
}

/* Leaves to json-c what it may refuse or read otherwise: 01, 1., .5, -0 and whole numbers that it would cap. */
static bool read_number(struct bytes text, double *out)
{
    enum { LONGEST_WHOLE = 18 };
    const struct bytes digits = bytes_from(text, bytes_starts(text, "-"));
    if (!digits.len || !isdigit(digits.data[0]) || !isdigit(digits.data[digits.len - 1]) || bytes_is(text, "-0") ||
        (digits.len > 1 && digits.data[0] == '0' && digits.data[1] != '.'))
        return false;
    const uint8_t *const point = memchr(digits.data, '.', digits.len);
    return (point ? isdigit(point[1]) : digits.len <= LONGEST_WHOLE) && decimal_parse(text, out);
}

bool json_repeat_read(struct bytes keys, struct bytes line, struct row *row)
{
    if (!keys.len || !take(&line, bytes_of("{")))
        return false;
    for (size_t i = 0; i < row->cells.len && keys.len; i++) {
        const uint8_t *const quote = memchr(keys.data + 1, '"', keys.len - 1);
        const struct bytes key = bytes_at(keys.data, (size_t)(quote + 1 - keys.data));
        keys = bytes_from(keys, key.len);
        if (!take(&line, key) || !take(&line, bytes_of(":")))
            return false;
        const uint8_t *const end = memchr(line.data, keys.len ? ',' : '}', line.len);
        if (!end || !read_number(bytes_at(line.data, (size_t)(end - line.data)), &row->cells.at[i].value))
            return false;
        line = bytes_from(line, (size_t)(end - line.data));
        take(&line, bytes_at(end, 1));
        if (!keys.len)
            return i + 1 == row->cells.len && !line.len;
    }
    return false;
}
