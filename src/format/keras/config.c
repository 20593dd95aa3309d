#include "format/keras/config.h"

json_object *keras_unwrap(json_object *value)
{
    const bool is_tuple = strcmp(keras_class(value), "__tuple__") == 0;
    return is_tuple ? json_member(json_member(value, "config"), "value") : value;
}

json_object *keras_option(json_object *layer, const char *key)
{
    return keras_unwrap(json_member(json_member(layer, "config"), key));
}

const char *keras_name(json_object *layer)
{
    return json_text(keras_option(layer, "name") ? keras_option(layer, "name") : json_member(layer, "name"));
}

const char *keras_class(json_object *layer)
{
    return json_text(json_member(layer, "class_name"));
}

json_object *keras_layers(json_object *model)
{
    json_object *const config = json_member(model, "config");
    json_object *const layers = json_object_is_type(config, json_type_array) ? config : json_member(config, "layers");
    /* A class of the user's own may have an option of that name, such as a list of widths. */
    return json_members(json_item(layers, 0)) ? layers : NULL;
}

json_object *keras_built_for(json_object *layer)
{
    return json_member(json_member(layer, "build_config"), "input_shape");
}

bool keras_flag(json_object *layer, const char *key, bool otherwise)
{
    json_object *const value = keras_option(layer, key);
    return json_object_is_type(value, json_type_boolean) ? json_object_get_boolean(value) : otherwise;
}

bool keras_says(json_object *layer, const char *key, const char *word)
{
    return strcmp(json_text(keras_option(layer, key)), word) == 0;
}

int64_t keras_number(json_object *value)
{
    return json_object_is_type(value, json_type_int) ? size_from(json_object_get_int64(value)) : SIZE_UNKNOWN;
}

int64_t keras_size(json_object *layer, const char *key)
{
    return keras_number(keras_option(layer, key));
}

int64_t keras_size_along(json_object *layer, const char *key, int axis, int64_t otherwise)
{
    json_object *const value = keras_option(layer, key);
    return !value ? otherwise : keras_number(json_length(value) ? json_item(value, (size_t)axis) : value);
}

struct dims keras_dims(json_object *sizes)
{
    struct dims d = json_object_is_type(sizes, json_type_array) ? dims_unknown((int64_t)json_length(sizes)) : NO_DIMS;
    for (int i = 0; i < d.rank; i++) {
        json_object *const size = json_item(sizes, (size_t)i);
        if (size && !json_object_is_type(size, json_type_int))
            return NO_DIMS;
        d.at[i] = keras_number(size);
    }
    return d;
}

struct dims keras_dims_or_size(json_object *sizes)
{
    return keras_number(sizes) >= 0 ? DIMS(keras_number(sizes)) : keras_dims(sizes);
}

/* Such as float32, mixed_float16 or int8_from_float32. */
static struct bytes policy_of(json_object *layer)
{
    enum { LONGEST = 64 };
    json_object *const policy = keras_option(layer, "dtype");
    const char *const name = json_members(policy) ? keras_name(policy) : json_text(policy);
    return bytes_at(name, strnlen(name, LONGEST));
}

enum dtype keras_compute_type(json_object *layer)
{
    const struct bytes policy = policy_of(layer);
    return dtype_from_name((const char *)policy.data + (bytes_starts(policy, "mixed_") ? strlen("mixed_") : 0));
}

bool keras_has_other_weights(json_object *layer)
{
    const struct bytes policy = policy_of(layer);
    return keras_size(layer, "lora_rank") > 0 || keras_option(layer, "quantization_config") ||
           keras_option(keras_option(layer, "dtype"), "mode") || bytes_has(policy, "_from_");
}
