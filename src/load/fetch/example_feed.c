#include "load/fetch/example_feed.h"

#include "base/human.h"
#include "base/limits.h"
#include "format/example/example.h"
#include "format/example/message_reader.h"
#include "format/json/json.h"
#include "format/proto/wire.h"
#include "graph/compute/array.h"
#include "load/fetch/feed.h"

#include <inttypes.h>

typedef VEC(struct bytes) message_list;

static bool is_pasted(const char *value)
{
    value += strspn(value, "[( ");
    return value[0] == 'b' && (value[1] == '\'' || value[1] == '"');
}

static bool is_features(const char *value)
{
    return value[strspn(value, "[ ")] == '{';
}

bool example_feed_takes(const char *value)
{
    return is_pasted(value) || is_features(value) || (!feed_is_filler(value) && !strchr("[\"", value[0]));
}

/* Appends one value, or all those in nested lists, to a BytesList, a FloatList or an Int64List. */
static bool encode_values(struct buffer *out, json_object *value, enum feature_type type)
{
    const json_type kind = json_object_get_type(value);
    for (size_t i = 0; i < json_length(value); i++)
        if (!encode_values(out, json_item(value, i), type))
            return false;
    if (type == FEATURE_BYTES && kind == json_type_string) {
        wire_put_bytes(out, 1, bytes_at(json_object_get_string(value), (size_t)json_object_get_string_len(value)));
    } else if (type == FEATURE_FLOAT && json_is_number(value)) {
        wire_put_key(out, 1, WIRE_FIXED32);
        buffer_add(out, bytes_at(&(float){(float)json_object_get_double(value)}, sizeof(float)));
    } else if (type == FEATURE_INT && (kind == json_type_int || kind == json_type_boolean) &&
               json_object_get_uint64(value) <= INT64_MAX) {
        wire_put_number(out, 1, (uint64_t)json_object_get_int64(value));
    } else {
        return kind == json_type_array;
    }
    return true;
}

static bool encode_feature(struct buffer *features, const struct lh_entry *member, const struct example_spec *spec,
                           struct error *err)
{
    const struct feature_spec *f = NULL;
    for (size_t i = 0; !f && i < spec->features.len; i++)
        f = bytes_is(spec->features.at[i].key, json_key(member)) ? &spec->features.at[i] : NULL;
    if (!f)
        return FAIL(err, "the model has no feature %s; --io lists those that it has", json_key(member));
    const enum feature_type type = feature_type_for(f->dtype);
    const size_t entry = wire_begin(features, 1);
    wire_put_bytes(features, 1, f->key);
    const size_t feature = wire_begin(features, 2);
    const size_t list = wire_begin(features, type);
    const bool encoded = encode_values(features, lh_entry_v(member), type);
    wire_end(features, list);
    wire_end(features, feature);
    wire_end(features, entry);
    return encoded || FAIL(err, "the feature %s holds %s values", json_key(member), dtype_name(f->dtype));
}

static bool from_json(const char *text, const struct example_spec *spec, message_list *out, struct arena *arena,
                      struct error *err)
{
    json_object *root;
    bool read = feed_read_json(text, &root, err);
    const bool is_list = json_length(root) > 0;
    for (size_t i = 0; read && i < (is_list ? json_length(root) : 1); i++) {
        json_object *const features = is_list ? json_item(root, i) : root;
        struct buffer example = {0};
        const size_t begun = wire_begin(&example, 1);
        read = json_object_is_type(features, json_type_object) || FAIL(err, "each example is a JSON object");
        for (const struct lh_entry *at = json_members(features); read && at; at = lh_entry_next(at))
            read = !lh_entry_v(at) || encode_feature(&example, at, spec, err);
        wire_end(&example, begun);
        VEC_PUSH(out, arena_copy(arena, buffer_bytes(&example)));
        buffer_free(&example);
    }
    json_object_put(root);
    return read;
}

static bool from_source(struct source *source, message_list *out, struct arena *arena, struct error *err)
{
    struct message_reader reader;
    struct record record;
    if (!message_reader_open(&reader, source, err))
        return false;
    enum record_result result;
    size_t bytes = 0;
    while ((result = message_reader_next(&reader, &record)) == RECORD_OK && out->len < LIMIT_FED_EXAMPLES &&
           (bytes += record.payload.len) <= LIMIT_FED_EXAMPLE_BYTES)
        VEC_PUSH(out, arena_copy(arena, record.payload));
    const bool is_whole =
        result == RECORD_END && !source->error.text[0] && !source_is_cut_short(source) &&
        (reader.packaging != PACKAGED_AS_RECORDS || !source_read(source, reader.records.offset, 1).len);
    message_reader_close(&reader);
    if (result == RECORD_OK)
        return FAIL(err, "it is past the limit of 65,536 examples or 256 MiB");
    return is_whole || FAIL(err, "it is damaged or cut short after %s", human_plural(out->len, "record").text);
}

static bool read_messages(const char *value, const struct example_spec *spec, message_list *out, struct arena *arena,
                          struct error *err)
{
    if (is_features(value))
        return from_json(value, spec, out, arena, err);
    struct source source;
    source_open_memory(&source, bytes_of(value));
    const bool is_open =
        is_pasted(value) || source_open(&source, value) ||
        FAIL(err, "%s; give a file of records, bytes as in b'\\n...', or features as in {\"age\": [41]}",
             source.error.text);
    const bool read = is_open && from_source(&source, out, arena, err);
    if (!read && !is_pasted(value))
        error_prefix(err, "%s: ", value);
    source_close(&source);
    return read;
}

const struct array *example_feed_read(const char *value, const struct example_spec *spec, struct shape wanted,
                                      struct arena *arena, struct error *err)
{
    message_list messages = {0};
    struct array *a = NULL;
    if (read_messages(value, spec, &messages, arena, err)) {
        /* Its first unknown size takes the examples. */
        struct dims d = wanted.has_rank ? dims_of(wanted) : DIMS(SIZE_UNKNOWN);
        for (int i = 0, taken = 0; i < d.rank; i++)
            d.at[i] = d.at[i] >= 0 ? d.at[i] : taken++ ? 1 : (int64_t)messages.len;
        if (messages.len && dims_product(d) == (int64_t)messages.len)
            a = array_new(DTYPE_STRING, dims_keep(d, arena), arena);
        else
            error_set(err, "it has %s, and the input takes %" PRId64, human_plural(messages.len, "example").text,
                      MAX(dims_product(d), 1));
    }
    if (a)
        memcpy(a->data, messages.at, messages.len * sizeof *messages.at);
    VEC_FREE(&messages);
    return a;
}
