/* The weights of a .keras archive, and of an HDF5 file in any layout. */
#include "base/limits.h"
#include "base/name.h"
#include "format/hdf5/hdf5_file.h"
#include "format/keras/keras.h"
#include "format/keras/weight_keys.h"

static void add_datasets(struct weights *w, const struct hdf5_file *f, json_object *config)
{
    const json_object *const attributes = json_member(f->description, "attributes");
    const json_object *const objects = json_member(f->description, "objects");
    const bool has_names = json_member(attributes, "layer_names") || json_member(attributes, "layer_names0") ||
                           json_member(attributes, "model_config");
    struct key_maker maker = {config};
    struct buffer key = {0};
    struct map taken = {0};
    key_maker_learn(&maker, objects);
    for (size_t i = 0; i < json_length(objects); i++) {
        const json_object *const object = json_item(objects, i);
        const struct bytes path = bytes_of(json_text(json_member(object, "path")));
        if (!json_member(object, "shape") && !json_member(object, "is_outside"))
            continue;
        buffer_truncate(&key, 0);
        if (path.len > LIMIT_WEIGHT_KEY_BYTES)
            buffer_add(&key, path);
        else if (has_names)
            key_of_named(path, &key);
        else
            key_of_numbered(&maker, path, &key);
        /* A subclassed model may give two layers one name. */
        const uint64_t hash = name_hash(buffer_bytes(&key));
        hdf5_add_dataset(w, f, object, map_get(&taken, hash) ? path : buffer_bytes(&key));
        map_put(&taken, hash, w);
    }
    map_free(&taken);
    map_free(&maker.groups);
    buffer_free(&key);
}

/* Such as the vocabulary of a TextVectorization. */
static void add_assets(struct weights *w, struct source *source, const struct zip *z, struct error *err)
{
    struct buffer text = {0};
    VEC_EACH (i, &z->members) {
        const struct zip_member *const m = &z->members.at[i];
        const size_t room = LIMIT_MODEL_TEXT_BYTES - MIN(w->arena.total, LIMIT_MODEL_TEXT_BYTES);
        buffer_truncate(&text, 0);
        if (bytes_starts(m->name, "assets/") && m->size && zip_read(source, m, room, &text, err))
            VEC_PUSH(&w->texts, (struct model_text){TEXT_ASSET, arena_copy(&w->arena, m->name),
                                                    arena_copy(&w->arena, buffer_bytes(&text))});
    }
    buffer_free(&text);
}

static bool add_archive(struct weights *w, struct source *source, struct hdf5_file *f, struct error *err)
{
    struct zip z = {0};
    struct buffer text = {0};
    json_object *config = NULL;
    const bool is_listed = zip_list(&z, source, err);
    const struct zip_member *const member = zip_find(&z, bytes_of("model.weights.h5"));
    if (is_listed && !member)
        error_set(err, "it has no model.weights.h5, so its weights are not read");
    f->member = is_listed && member ? zip_member_copy(member, &w->arena) : NULL;
    const bool usable = f->member && hdf5_file_read(f, source, true, err);
    if (usable && keras_read_config(source, &z, &text, &(struct error){0}))
        json_read(buffer_bytes(&text), &config, &(struct error){0});
    if (usable) {
        add_datasets(w, f, config);
        add_assets(w, source, &z, err);
    }
    json_object_put(config);
    buffer_free(&text);
    zip_free(&z);
    return usable;
}

static bool add(struct weights *w, struct source *source, const char *path, struct error *err)
{
    struct hdf5_file f = {path};
    const bool is_archive = bytes_starts(source_read(source, 0, 2), "PK");
    const bool usable = is_archive ? add_archive(w, source, &f, err) : hdf5_file_read(&f, source, true, err);
    if (usable && !is_archive)
        add_datasets(w, &f, NULL);
    json_object_put(f.description);
    return usable;
}

const struct weights_format keras_weights_format = RAW_WEIGHTS_FORMAT(add);
