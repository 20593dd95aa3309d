/* A `.keras` file: a zip archive with the model's JSON, the writer's version, and weights in HDF5. */
#include "base/limits.h"
#include "format/json/json.h"
#include "format/keras/keras.h"
#include "format/zip/zip.h"

enum { HEAD_BYTES = 512, METADATA_BYTES = 64 << 10 };

const char keras_unread_text[] = "Its HDF5 weights are not read; parameters are counted from its configuration.";

enum match keras_match(struct file_head *head)
{
    const struct bytes first = zip_first_name(source_read(head->source, 0, HEAD_BYTES));
    /* Zipping it again may have changed the order. */
    const bool matches =
        bytes_is(first, "metadata.json") || bytes_is(first, "config.json") || bytes_is(first, "model.weights.h5");
    return matches ? MATCH_BINARY : MATCH_NONE;
}

static const struct name *version_of(struct source *source, const struct zip *z)
{
    const struct zip_member *const member = zip_find(z, bytes_of("metadata.json"));
    struct buffer text = {0};
    struct error ignored;
    json_object *metadata = NULL;
    if (member && zip_read(source, member, METADATA_BYTES, &text, &ignored))
        json_read(buffer_bytes(&text), &metadata, &ignored);
    const char *const version = json_text(json_member(metadata, "keras_version"));
    buffer_truncate(&text, 0);
    buffer_printf(&text, "Keras %.40s", version);
    const struct name *const name = *version ? name_intern(buffer_bytes(&text)) : NULL;
    json_object_put(metadata);
    buffer_free(&text);
    return name;
}

static bool read_config(struct source *source, const struct zip *z, struct buffer *out, struct error *err)
{
    const struct zip_member *const config = zip_find(z, bytes_of("config.json"));
    if (!config)
        return FAIL(err, "a zip archive with no config.json, and so no Keras model");
    return zip_read(source, config, LIMIT_KERAS_CONFIG_BYTES, out, err);
}

static bool read_file(struct source *source, graph_defs *out, struct error *err)
{
    struct zip z = {0};
    struct buffer config = {0};
    *err = source->error;
    const bool read = !err->text[0] && zip_list(&z, source, err) && read_config(source, &z, &config, err) &&
                      keras_read_json(buffer_bytes(&config), out, err);
    if (read) {
        out->at[0].version = version_of(source, &z);
        out->at[0].unread = keras_unread_text;
    }
    buffer_free(&config);
    zip_free(&z);
    return read;
}

const struct graph_format keras_format = {read_file, keras_read_json};
