#include "format/json/json_row.h"

#include "base/decimal.h"
#include "base/limits.h"
#include <ctype.h>

/* Numbers are sometimes quoted, but so are identifiers such as 007. */
static bool read_quoted(json_object *value, double *out)
{
    const char *const text = json_text(value);
    return decimal_parse(bytes_of(text), out) && !(text[0] == '0' && isdigit((uint8_t)text[1]));
}

static void add_value(struct json_row *row, json_object *value, struct batch_builder *builder)
{
    const json_type type = json_object_get_type(value);
    if (type != json_type_double && type != json_type_int && type != json_type_string)
        return;
    const struct bytes key = bytes_trim(buffer_bytes(&row->key));
    struct row_value v = {.role = column_role_of(key),
                          .value = type == json_type_string ? 0 : json_object_get_double(value)};
    if (type == json_type_string && !read_quoted(value, &v.value)) {
        row->has_text_step = row->has_text_step || v.role == COLUMN_STEP;
        return;
    }
    v.stream = batch_stream_for(builder, batch_name(builder, key), KIND_SCALAR);
    VEC_PUSH(&row->values, v);
}

static void add_members(struct json_row *row, const json_object *object, bool is_rays, struct batch_builder *builder)
{
    const size_t start = row->key.len;
    for (const struct lh_entry *at = json_members(object); at && row->values.len < LIMIT_TABLE_FIELDS;
         at = lh_entry_next(at)) {
        buffer_truncate(&row->key, start);
        buffer_puts(&row->key, json_key(at));
        if (row->key.len > LIMIT_SETTING_NAME_BYTES || (is_rays && column_is_rays(buffer_bytes(&row->key))))
            continue;
        if (json_members(lh_entry_v(at))) {
            buffer_putc(&row->key, '/');
            add_members(row, lh_entry_v(at), false, builder);
        } else {
            add_value(row, lh_entry_v(at), builder);
        }
    }
}

void json_row_read(struct json_row *row, const json_object *object, bool is_rays, struct batch_builder *builder)
{
    row->values.len = 0;
    row->has_text_step = false;
    buffer_truncate(&row->key, 0);
    buffer_truncate(&row->repeated_keys, 0);
    add_members(row, object, is_rays, builder);
}

void json_row_free(struct json_row *row)
{
    VEC_FREE(&row->values);
    buffer_free(&row->key);
    buffer_free(&row->repeated_keys);
}
