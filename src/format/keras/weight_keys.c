#include "format/keras/weight_keys.h"

#include "base/limits.h"
#include "base/name.h"
#include "base/path.h"
#include "base/words.h"
#include "format/keras/config.h"

#include <stdio.h>

/* The variables of Keras's own layers, in order. The file has only their positions. */
static const struct {
    const char *classes; /* any of these within the class, in lower case and without underscores */
    size_t least;        /* with fewer, it is not known which are missing */
    const char *variables[4];
} layouts[] = {
    {"batchnormalization", 4, {"gamma", "beta", "moving_mean", "moving_variance"}},
    {"layernormalization groupnormalization", 2, {"gamma", "beta"}},
    {"rmsnormalization", 1, {"scale"}},
    {"cell", 2, {"kernel", "recurrent_kernel", "bias"}},
    {"separableconv", 2, {"depthwise_kernel", "pointwise_kernel", "bias"}},
    {"dense conv1d conv2d conv3d", 1, {"kernel", "bias"}},
    {"embedding", 1, {"embeddings"}},
    {"prelu", 1, {"alpha"}},
};

void key_maker_learn(struct key_maker *k, const json_object *objects)
{
    for (size_t i = 0; i < json_length(objects); i++)
        map_put(&k->groups, name_hash(bytes_of(json_text(json_member(json_item(objects, i), "path")))),
                json_item(objects, i));
}

/* The object at `folder` and then `rest`, or NULL. */
static json_object *find_object(const struct key_maker *k, struct bytes folder, const char *rest)
{
    char *const path = xformat("%.*s%s", (int)folder.len, folder.data, rest);
    json_object *const object = map_get(&k->groups, name_hash(bytes_of(path)));
    free(path);
    return object;
}

/* The layer that a group such as dense_1 stands for, which is the model's second of that class. */
static json_object *find_layer(json_object *model, struct bytes group)
{
    const struct bytes class = bytes_unnumbered(group);
    const struct joined_words wanted = words_join(class);
    json_object *const layers = keras_layers(model);
    uint64_t before = 0;
    for (size_t i = class.len + 1; i < group.len; i++)
        before = before * 10 + (uint64_t)(group.data[i] - '0');
    for (size_t i = 0; i < MIN(json_length(layers), LIMIT_KERAS_SEARCHED_LAYERS); i++)
        if (strcmp(words_join(bytes_of(keras_class(json_item(layers, i)))).text, wanted.text) == 0 && !before--)
            return json_item(layers, i);
    return NULL;
}

static bool has_variable(const struct key_maker *k, struct bytes layer, size_t position)
{
    char rest[16];
    snprintf(rest, sizeof rest, "vars/%zu", position);
    return find_object(k, layer, rest) != NULL;
}

/* `kind` is the layer's class, or a name that may have come from it. NULL if that does not tell. */
static const char *variable_name(const struct key_maker *k, struct bytes layer, struct bytes kind,
                                 struct bytes position)
{
    const struct joined_words joined = words_join(kind);
    const size_t index = position.len == 1 ? (size_t)(position.data[0] - '0') : SIZE_MAX;
    for (size_t i = 0; i < COUNT_OF(layouts) && index < COUNT_OF(layouts->variables); i++) {
        if (!text_mentions(bytes_of(joined.text), layouts[i].classes))
            continue;
        size_t most = 0;
        while (most < COUNT_OF(layouts->variables) && layouts[i].variables[most])
            most++;
        /* A quantized or subclassed layer has others. */
        const bool fits = has_variable(k, layer, layouts[i].least - 1) && !has_variable(k, layer, most);
        return fits ? layouts[i].variables[index] : NULL;
    }
    return NULL;
}

void key_of_numbered(const struct key_maker *k, struct bytes path, struct buffer *out)
{
    const struct bytes position = path_leaf(path);
    const struct bytes owner = path_folder(path_trim(path_folder(path)));
    if (!bytes_is(path_leaf(path_parent(path)), "vars")) {
        buffer_add(out, path);
        return;
    }
    json_object *layer = k->config;
    struct bytes group = bytes_of(""), name = group;
    for (struct bytes rest = owner; rest.len;) {
        group = bytes_cut(&rest, '/');
        const struct bytes so_far = bytes_at(owner.data, owner.len - rest.len);
        if (rest.len && word_is_in(group, "layers _layer_checkpoint_dependencies"))
            continue;
        layer = find_layer(layer, group);
        /* Keras has noted each layer's name since version 3.6. */
        name = bytes_of(json_text(json_member(find_object(k, so_far, "vars"), "name")));
        name = words_include(group, "optimizer metrics") ? group
               : name.len                                ? name
               : layer                                   ? bytes_of(keras_name(layer))
                                                         : group;
        buffer_add(out, name);
        buffer_putc(out, '/');
    }
    const char *const by_class = variable_name(k, owner, group, position);
    const char *const variable = by_class ? by_class : variable_name(k, owner, name, position);
    buffer_add(out, variable ? bytes_of(variable) : position);
}

void key_of_named(struct bytes path, struct buffer *out)
{
    path.len -= bytes_ends(path, ":0") ? strlen(":0") : 0;
    struct bytes rest = path;
    struct bytes layer = bytes_cut(&rest, '/');
    if (bytes_is(layer, "model_weights"))
        layer = bytes_cut(&rest, '/');
    for (struct bytes after = rest; after.len;)
        rest = bytes_equal(bytes_cut(&after, '/'), layer) && after.len ? after : rest;
    buffer_add(out, bytes_is(layer, "optimizer_weights") ? bytes_of("optimizer") : layer);
    buffer_repeat(out, "/", rest.len > 0);
    buffer_add(out, rest);
}
