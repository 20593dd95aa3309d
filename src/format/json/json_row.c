#include "format/json/json_row.h"

#include "base/decimal.h"
#include "base/limits.h"
#include "format/csv/cells.h"

#include <ctype.h>

/* Numbers are sometimes quoted, but so are identifiers such as 007. */
static bool read_quoted(struct bytes text, double *out)
{
    return decimal_parse(cell_unwrap(text), out) && !(text.data[0] == '0' && text.len > 1 && isdigit(text.data[1]));
}

void json_row_add(struct table *t, struct bytes key, json_object *value)
{
    struct row_cell cell = {.form = FORM_NUMBER};
    value = json_length(value) == 1 ? json_item(value, 0) : value;
    if (json_is_number(value)) {
        cell.value = json_object_get_double(value);
    } else if (json_object_is_type(value, json_type_string)) {
        const struct bytes text = bytes_trim(bytes_of(json_text(value)));
        if (!read_quoted(text, &cell.value))
            cell = (struct row_cell){.form = FORM_TEXT, .text = text};
    } else if (json_is_number(json_item(value, 0))) {
        cell.form = FORM_LIST;
    } else {
        return;
    }
    cell.column = table_column(t, bytes_trim(key));
    VEC_PUSH(&t->row.cells, cell);
}

static void add_members(struct json_row *row, const json_object *object, bool is_rays, struct table *t)
{
    const size_t start = row->key.len;
    for (const struct lh_entry *at = json_members(object); at && t->row.cells.len < LIMIT_TABLE_FIELDS;
         at = lh_entry_next(at)) {
        buffer_truncate(&row->key, start);
        buffer_puts(&row->key, json_key(at));
        if (row->key.len > LIMIT_KEY_BYTES || (is_rays && column_is_rays(buffer_bytes(&row->key))))
            continue;
        if (json_members(lh_entry_v(at))) {
            buffer_putc(&row->key, '/');
            add_members(row, lh_entry_v(at), false, t);
        } else {
            json_row_add(t, buffer_bytes(&row->key), lh_entry_v(at));
        }
    }
}

void json_row_read(struct json_row *row, const json_object *object, bool is_rays, struct table *t)
{
    t->row.cells.len = 0;
    t->row.lane = NULL;
    buffer_truncate(&row->key, 0);
    buffer_truncate(&row->repeated_keys, 0);
    add_members(row, object, is_rays, t);
}

void json_row_free(struct json_row *row)
{
    buffer_free(&row->key);
    buffer_free(&row->repeated_keys);
}
