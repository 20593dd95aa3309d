/* A `.keras` file is a zip archive with the model's JSON, the writer's version, and weights in HDF5. An `.h5` file has
 * the first two as attributes. */
#include "base/limits.h"
#include "base/words.h"
#include "format/hdf5/hdf5_file.h"
#include "format/keras/keras.h"

enum { HEAD_BYTES = 512, METADATA_BYTES = 64 << 10 };

/* Asks libhdf5 only once for the two formats. */
static enum hdf5_content content_of(struct file_head *head)
{
    if (head->hdf5_content || !hdf5_starts(head->source))
        return head->hdf5_content;
    struct hdf5_file f = {0};
    const bool is_read = hdf5_file_read(&f, head->source, false, &(struct error){0});
    const json_object *const attributes = json_member(f.description, "attributes");
    const json_object *const members = json_member(f.description, "objects");
    bool has_weights = !is_read || json_member(attributes, "keras_version") || json_member(attributes, "layer_names");
    for (size_t i = 0; i < json_length(members); i++)
        has_weights =
            has_weights || word_is_in(bytes_of(json_text(json_member(json_item(members, i), "path"))), "vars layers");
    head->hdf5_content = json_member(attributes, "model_config") ? HDF5_MODEL : has_weights ? HDF5_WEIGHTS : HDF5_OTHER;
    json_object_put(f.description);
    return head->hdf5_content;
}

enum match keras_match_weights(struct file_head *head)
{
    return content_of(head) == HDF5_WEIGHTS || (content_of(head) == HDF5_OTHER && head->is_given) ? MATCH_BINARY
                                                                                                  : MATCH_NONE;
}

enum match keras_match(struct file_head *head)
{
    const struct bytes first = zip_first_name(source_read(head->source, 0, HEAD_BYTES));
    /* Zipping it again may have changed the order. */
    const bool matches =
        bytes_is(first, "metadata.json") || bytes_is(first, "config.json") || bytes_is(first, "model.weights.h5");
    return matches || content_of(head) == HDF5_MODEL ? MATCH_BINARY : MATCH_NONE;
}

static const struct name *version_in(const json_object *about)
{
    const char *const version = json_text(json_member(about, "keras_version"));
    return *version ? name_format("Keras %.40s", version) : NULL;
}

static const struct name *version_of(struct source *source, const struct zip *z)
{
    const struct zip_member *const member = zip_find(z, bytes_of("metadata.json"));
    struct buffer text = {0};
    struct error ignored;
    json_object *metadata = NULL;
    if (member && zip_read(source, member, METADATA_BYTES, &text, &ignored))
        json_read(buffer_bytes(&text), &metadata, &ignored);
    const struct name *const name = version_in(metadata);
    json_object_put(metadata);
    buffer_free(&text);
    return name;
}

bool keras_read_config(struct source *source, const struct zip *z, struct buffer *out, struct error *err)
{
    const struct zip_member *const config = zip_find(z, bytes_of("config.json"));
    if (!config)
        return FAIL(err, "a zip archive with no config.json, and so no Keras model");
    return zip_read(source, config, LIMIT_KERAS_CONFIG_BYTES, out, err);
}

static bool read_archive(struct source *source, graph_defs *out, struct error *err)
{
    struct zip z = {0};
    struct buffer config = {0};
    const bool read = zip_list(&z, source, err) && keras_read_config(source, &z, &config, err) &&
                      keras_read_json(buffer_bytes(&config), out, err);
    if (read)
        out->at[0].version = version_of(source, &z);
    buffer_free(&config);
    zip_free(&z);
    return read;
}

static bool read_hdf5(struct source *source, graph_defs *out, struct error *err)
{
    struct hdf5_file f = {0};
    const bool is_described = hdf5_file_read(&f, source, false, err);
    const json_object *const attributes = json_member(f.description, "attributes");
    const bool read =
        is_described && keras_read_json(bytes_of(json_text(json_member(attributes, "model_config"))), out, err);
    if (read)
        out->at[0].version = version_in(attributes);
    json_object_put(f.description);
    return read;
}

static bool read_file(struct source *source, graph_defs *out, struct error *err)
{
    *err = source->error;
    const bool read = !err->text[0] && (hdf5_starts(source) ? read_hdf5 : read_archive)(source, out, err);
    if (read)
        out->at[0].has_weights_apart = true;
    return read;
}

const struct graph_format keras_format = {read_file, keras_read_json};
