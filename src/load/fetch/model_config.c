#include "load/fetch/model_config.h"

#include "base/limits.h"
#include "base/path.h"
#include "base/words.h"
#include "data/secrets.h"
#include "format/json/json.h"
#include "io/source.h"

/* NULL unless it describes a model: a job's own config.json has its hyperparameters. */
static json_object *read_config(const char *checkpoint, const char *name, struct differences *out)
{
    char *const path = path_join(path_parent(bytes_of(checkpoint)), name);
    struct source source;
    struct error err;
    json_object *config = NULL;
    if (source_open(&source, path) && !json_read(source_read(&source, 0, LIMIT_MODEL_TEXT_BYTES), &config, &err)) {
        error_prefix(&err, "%s: ", path);
        differences_gap(out, err.text);
    }
    source_close(&source);
    free(path);
    if (json_member(config, "model_type") || json_member(config, "_class_name") || json_member(config, "peft_type"))
        return config;
    json_object_put(config);
    return NULL;
}

/* These say how the model was saved or loaded. The types and the adapted modules show in the tensors. */
static bool is_incidental(const char *key)
{
    return key[0] == '_' || words_include(bytes_of(key), "version dtype path revision cache checkpointing") ||
           word_is_in(bytes_of(key), "architectures target_modules inference_mode auto_mapping");
}

static const struct attr *described(struct differences *out, const char *key, json_object *value)
{
    struct buffer text = {0}, spare = {0};
    json_describe(&text, value);
    const struct attr *const attr =
        difference_text(out, secrets_mask_value(bytes_of(key), buffer_bytes(&text), &spare));
    buffer_free(&text);
    buffer_free(&spare);
    return attr;
}

/* A setting that only one has is taken to be at its default in the other, as after an upgrade of the library. */
static void compare_settings(struct differences *out, const char *file, const char *prefix, json_object *a,
                             json_object *b)
{
    for (const struct lh_entry *at = json_members(a); at && !differences_stopped(out); at = lh_entry_next(at)) {
        json_object *values[] = {lh_entry_v(at), NULL};
        if (is_incidental(json_key(at)) || !json_members(b) ||
            !json_object_object_get_ex(b, json_key(at), &values[SIDE_B]))
            continue;
        char *const key = xformat("%.200s%s%.200s", prefix, *prefix ? "." : "", json_key(at));
        const bool are_numbers = json_is_number(values[SIDE_A]) && json_is_number(values[SIDE_B]);
        if (json_members(values[SIDE_A]) && json_members(values[SIDE_B]))
            compare_settings(out, file, key, values[SIDE_A], values[SIDE_B]);
        else if (are_numbers ? json_object_get_double(values[SIDE_A]) != json_object_get_double(values[SIDE_B])
                             : !json_object_equal(values[SIDE_A], values[SIDE_B]))
            differences_add(out, (struct difference){CHANGE_ATTR, .name = bytes_of(file), .field = name_of(key),
                                                     .was = {described(out, key, values[SIDE_A]),
                                                             described(out, key, values[SIDE_B])}});
        free(key);
    }
}

void compare_configs(struct differences *out, const char *const checkpoints[SIDES])
{
    static const char *const files[] = {"config.json", "adapter_config.json"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        json_object *const a = read_config(checkpoints[SIDE_A], files[i], out);
        json_object *const b = read_config(checkpoints[SIDE_B], files[i], out);
        compare_settings(out, files[i], "", a, b);
        json_object_put(a);
        json_object_put(b);
    }
}
