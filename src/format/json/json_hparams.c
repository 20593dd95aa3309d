#include "format/json/json_hparams.h"

#include "base/limits.h"
#include "base/text.h"

#include <float.h>

static bool fits_double(json_object *integer)
{
    const int64_t value = json_object_get_int64(integer);
    const int64_t most = INT64_C(1) << DBL_MANT_DIG;
    return value >= -most && value <= most;
}

/* Numbers and booleans keep their types, and null is "None". Anything else is text, as is an integer that a double
 * would round. */
static struct datum json_datum(json_object *value)
{
    const json_type type = json_object_get_type(value);
    if (type == json_type_boolean)
        return datum_bool(json_object_get_boolean(value));
    if (type == json_type_double || (type == json_type_int && fits_double(value)))
        return datum_number(number_f64(json_object_get_double(value)));
    struct buffer text = {0};
    if (type == json_type_string)
        buffer_add(&text, bytes_at(json_text(value), (size_t)json_object_get_string_len(value)));
    else if (type == json_type_null)
        buffer_puts(&text, "None");
    else
        json_describe(&text, value);
    return datum_text(name_of_buffer(&text));
}

/* The limit on a name also bounds the depth. */
static void flatten(const json_object *object, struct buffer *name, char separator, hparam_list *out)
{
    const size_t start = name->len;
    for (const struct lh_entry *at = json_members(object); at; at = lh_entry_next(at)) {
        buffer_truncate(name, start);
        buffer_puts(name, json_key(at));
        json_hparams_under(name, separator, lh_entry_v(at), out);
    }
}

void json_hparams_under(struct buffer *name, char separator, json_object *value, hparam_list *out)
{
    if (out->len >= LIMIT_HPARAMS)
        return;
    if (name->len > LIMIT_KEY_BYTES) {
        VEC_PUSH(out, hparam_past_limit(buffer_bytes(name)));
    } else if (json_members(value)) {
        buffer_putc(name, separator);
        flatten(value, name, separator, out);
    } else {
        VEC_PUSH(out, (struct hparam){name_intern(buffer_bytes(name)), json_datum(value)});
    }
}

void json_hparams(const json_object *object, hparam_list *out)
{
    struct buffer name = {0};
    flatten(object, &name, '/', out);
    buffer_free(&name);
}

void json_hparams_scanned(const struct scanned *object, hparam_list *out)
{
    if (!scanned_first_member(object))
        return;
    json_object *parsed = NULL;
    struct buffer mended = {0};
    text_put_mended(&mended, object->text);
    if (json_read(buffer_bytes(&mended), &parsed, &(struct error){0}))
        json_hparams(parsed, out);
    json_object_put(parsed);
    buffer_free(&mended);
}
