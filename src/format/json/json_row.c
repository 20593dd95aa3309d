#include "format/json/json_row.h"

#include "base/decimal.h"
#include "base/limits.h"
#include "format/csv/cells.h"

#include <ctype.h>

/* The keys of the objects around a value, each with its slash. */
struct key_path {
    uint8_t text[LIMIT_KEY_BYTES + 1];
    size_t len;
};

/* Numbers are sometimes quoted, but so are identifiers such as 007. */
static bool read_quoted(struct bytes text, double *out)
{
    return decimal_parse(cell_unwrap(text), out) && !(text.data[0] == '0' && text.len > 1 && isdigit(text.data[1]));
}

/* Keys mostly come in the order of the row before, and a comparison is cheaper than a lookup. */
static struct column *column_for(struct table *t, struct bytes key)
{
    struct column *const before = t->row.cells.len ? VEC_LAST(&t->row.cells).column : NULL;
    if (before && before->follower && bytes_equal(name_bytes(before->follower->name), key))
        return before->follower;
    struct column *const column = table_column(t, bytes_trim(key));
    if (before)
        before->follower = column;
    return column;
}

void json_row_add(struct table *t, struct bytes key, const struct scanned *value)
{
    struct row_cell cell = {.form = FORM_NUMBER};
    value = scanned_length(value) == 1 ? scanned_first_item(value) : value;
    if (scanned_is(value, SCANNED_NUMBER)) {
        cell.value = value->number;
    } else if (scanned_is(value, SCANNED_STRING)) {
        const struct bytes text = bytes_trim(value->text);
        if (!read_quoted(text, &cell.value))
            cell = (struct row_cell){.form = FORM_TEXT, .text = text};
    } else if (scanned_is(scanned_first_item(value), SCANNED_NUMBER)) {
        cell.form = FORM_LIST;
    } else {
        return;
    }
    if (key.len > LIMIT_KEY_BYTES) {
        t->has_long_name = true;
        return;
    }
    struct column *const column = cell.column = column_for(t, key);
    /* Of a repeated key, the last counts. */
    if (column->position < t->row.cells.len && t->row.cells.at[column->position].column == column) {
        t->row.cells.at[column->position] = cell;
    } else {
        column->position = t->row.cells.len;
        VEC_PUSH(&t->row.cells, cell);
    }
}

static void add_members(struct table *t, struct key_path *path, const struct scanned *object, bool is_rays)
{
    const size_t start = path->len;
    for (const struct scanned *at = scanned_first_member(object); at && t->row.cells.len < LIMIT_TABLE_FIELDS;
         at = scanned_next(at)) {
        if (is_rays && column_is_ray_internal(at->key))
            continue;
        const size_t len = start + at->key.len;
        if (len > LIMIT_KEY_BYTES) {
            t->has_long_name = true;
        } else if (at->kind == SCANNED_OBJECT) {
            memcpy(path->text + start, at->key.data, at->key.len);
            path->text[len] = '/';
            path->len = len + 1;
            add_members(t, path, at, false);
        } else if (start) {
            memcpy(path->text + start, at->key.data, at->key.len);
            json_row_add(t, bytes_at(path->text, len), at);
        } else {
            json_row_add(t, at->key, at);
        }
    }
}

void json_row_read(struct table *t, const struct scanned *object, bool is_rays)
{
    struct key_path path;
    path.len = 0; /* to clear its text would take as long as a short row does */
    t->row.cells.len = 0;
    t->row.lane = NULL;
    add_members(t, &path, object, is_rays);
}
