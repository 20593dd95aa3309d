#include "format/json/json.h"

#include "base/alloc.h"
#include "base/limits.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>

bool json_fail_at(struct bytes text, size_t offset, const char *cause, struct error *err)
{
    size_t line = 1;
    size_t column = 1;
    for (size_t i = 0; i < MIN(offset, text.len); i++) {
        line += text.data[i] == '\n';
        column = text.data[i] == '\n' ? 1 : column + ((text.data[i] & 0xC0U) != 0x80);
    }
    return FAIL(err, "line %zu, column %zu: %s", line, column, cause);
}

size_t json_count_values(struct bytes text)
{
    enum { VALUES_FOR_OBJECT = 8 };
    size_t count = 0;
    for (size_t i = 0; i < text.len; i++)
        count += text.data[i] == '{' ? VALUES_FOR_OBJECT : text.data[i] == '[' || text.data[i] == ',';
    return count;
}

bool json_read(struct bytes text, json_object **out, struct error *err)
{
    *out = NULL;
    if (text.len >= INT_MAX)
        return json_fail_at(text, 0, "it is past the limit of 2 GiB", err);
    if (json_count_values(text) > LIMIT_JSON_VALUES)
        return FAIL(err, "it is past the limit of 16,777,216 values");
    json_tokener *const parser = json_tokener_new_ex(LIMIT_JSON_DEPTH);
    if (!parser)
        out_of_memory();
    json_tokener_set_flags(parser, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
    errno = 0;
    *out = json_tokener_parse_ex(parser, text.len ? (const char *)text.data : "", (int)text.len);
    const size_t end = json_tokener_get_parse_end(parser);
    if (json_tokener_get_error(parser) == json_tokener_continue)
        *out = json_tokener_parse_ex(parser, "", 1); /* a NUL tells it that the text has ended */
    /* Before version 0.17, json-c reports success when it runs out of memory. */
    if (errno == ENOMEM)
        out_of_memory();
    const enum json_tokener_error status = json_tokener_get_error(parser);
    json_tokener_free(parser);
    if (status == json_tokener_success && end == text.len)
        return true;
    json_object_put(*out);
    *out = NULL;
    if (status == json_tokener_error_depth)
        return json_fail_at(text, end, "maximum parsing depth reached", err);
    return json_fail_at(text, end,
                        status == json_tokener_success ? "unexpected character" : json_tokener_error_desc(status), err);
}

static void describe_real(struct buffer *out, double real)
{
    char text[32];
    snprintf(text, sizeof text, "%.9g", real);
    const char *const e = strchr(text, 'e');
    if (e)
        buffer_printf(out, "%.*se%ld", (int)(e - text), text, strtol(e + 1, NULL, 10));
    else
        buffer_printf(out, "%s%s", text, strchr(text, '.') ? "" : ".0");
}

static void describe_members(struct buffer *out, const json_object *object)
{
    for (const struct lh_entry *at = json_members(object); at; at = lh_entry_next(at)) {
        json_object *const key = json_object_new_string(json_key(at));
        json_describe(out, key);
        json_object_put(key);
        buffer_puts(out, ": ");
        json_describe(out, lh_entry_v(at));
        buffer_repeat(out, ", ", lh_entry_next(at) != NULL);
    }
}

void json_describe(struct buffer *out, json_object *value)
{
    if (json_object_is_type(value, json_type_object)) {
        buffer_putc(out, '{');
        describe_members(out, value);
        buffer_putc(out, '}');
    } else if (json_object_is_type(value, json_type_array)) {
        buffer_putc(out, '[');
        for (size_t i = 0; i < json_length(value); i++) {
            buffer_repeat(out, ", ", i > 0);
            json_describe(out, json_item(value, i));
        }
        buffer_putc(out, ']');
    } else if (json_object_is_type(value, json_type_double) && isfinite(json_object_get_double(value))) {
        describe_real(out, json_object_get_double(value));
    } else {
        const char *const text = json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);
        if (!text)
            out_of_memory();
        buffer_puts(out, text);
    }
}

json_object *json_member(const json_object *object, const char *key)
{
    return json_object_object_get(object, key);
}

const struct lh_entry *json_members(const json_object *object)
{
    return json_object_is_type(object, json_type_object) ? lh_table_head(json_object_get_object(object)) : NULL;
}

const char *json_key(const struct lh_entry *member)
{
    return lh_entry_k(member);
}

size_t json_length(const json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

json_object *json_item(const json_object *array, size_t index)
{
    return index < json_length(array) ? json_object_array_get_idx(array, index) : NULL;
}

bool json_is_number(const json_object *value)
{
    return json_object_is_type(value, json_type_double) || json_object_is_type(value, json_type_int);
}

const char *json_text(json_object *value)
{
    return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : "";
}
