#include "format/keras/keras.h"

#include "base/limits.h"

#include <jansson.h>

/* A model within a model becomes a name scope, whose own node stands for its result. */
struct importer {
    struct graph_def graph;
    size_t path_bytes;
};

typedef VEC(struct bytes) references;

/* What a model's JSON says of one layer's results, gathered from the layers that take them. */
struct result {
    struct shape shape;
    enum dtype dtype;
};

static const char *text_of(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

static const json_t *config_of(const json_t *layer, const char *key)
{
    return json_object_get(json_object_get(layer, "config"), key);
}

static const char *name_of_layer(const json_t *layer)
{
    return text_of(config_of(layer, "name") ? config_of(layer, "name") : json_object_get(layer, "name"));
}

static const json_t *layers_of(const json_t *model)
{
    const json_t *const config = json_object_get(model, "config");
    return json_is_array(config) ? config : json_object_get(config, "layers");
}

static struct shape shape_of(const json_t *sizes, struct arena *arena)
{
    const size_t rank = json_array_size(sizes);
    int64_t *const out = ARENA_NEW(arena, int64_t, rank);
    bool valid = json_is_array(sizes) && rank <= LIMIT_RANK;
    for (size_t i = 0; i < rank; i++) {
        const json_t *const size = json_array_get(sizes, i);
        out[i] = json_is_integer(size) ? MAX(json_integer_value(size), -1) : -1;
        valid = valid && (json_is_integer(size) || json_is_null(size));
    }
    return valid ? (struct shape){out, (uint32_t)rank, true} : (struct shape){0};
}

/* [layer, call, output], in Keras 3 under "keras_history" and in Keras 2 as it is. */
static bool is_reference(const json_t *value)
{
    return json_is_string(json_array_get(value, 0)) && json_is_integer(json_array_get(value, 1)) &&
           json_is_integer(json_array_get(value, 2));
}

static struct bytes reference(struct importer *im, const char *scope, const char *layer, json_int_t output)
{
    char *const text = xformat("%s%s:%" JSON_INTEGER_FORMAT, scope, layer, output);
    const struct bytes copy = arena_copy(&im->graph.arena, bytes_of(text));
    im->path_bytes += copy.len;
    free(text);
    return copy;
}

static void note_result(struct importer *im, const json_t *tensor, struct map *results)
{
    const json_t *const history = json_object_get(tensor, "keras_history");
    if (!results || !is_reference(history) || json_integer_value(json_array_get(history, 2)) != 0)
        return;
    struct result *const result = ARENA_NEW(&im->graph.arena, struct result, 1);
    *result = (struct result){shape_of(json_object_get(tensor, "shape"), &im->graph.arena),
                              dtype_from_name(text_of(json_object_get(tensor, "dtype")))};
    map_put(results, map_key(name_of(text_of(json_array_get(history, 0)))), result);
}

static void find_references(struct importer *im, json_t *value, const char *scope, references *out, struct map *results)
{
    const bool refers = is_reference(value);
    if (refers && out && im->path_bytes <= LIMIT_MADE_NAME_BYTES)
        VEC_PUSH(out,
                 reference(im, scope, text_of(json_array_get(value, 0)), json_integer_value(json_array_get(value, 2))));
    note_result(im, value, results);
    for (size_t i = 0; i < json_array_size(value); i++)
        find_references(im, json_array_get(value, i), scope, out, results);
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        find_references(im, json_object_iter_value(at), scope, out, results);
}

static struct attr single(struct importer *im, const char *key, enum attr_kind kind, union attr_item item)
{
    union attr_item *const items = ARENA_NEW(&im->graph.arena, union attr_item, 1);
    *items = item;
    return (struct attr){.key = name_of(key), .items = items, .count = 1, .kind = (uint8_t)kind};
}

static struct attr setting(struct importer *im, const char *key, const json_t *value)
{
    /* Initializers and the like are objects, of which the class says enough. */
    const json_t *const class = json_object_get(value, "class_name");
    const json_t *const brief = config_of(value, "name") ? config_of(value, "name") : class ? class : value;
    char *const dumped = json_dumps(brief, JSON_ENCODE_ANY | JSON_REAL_PRECISION(9));
    const struct bytes text = arena_copy(&im->graph.arena, bytes_of(dumped ? dumped : ""));
    free(dumped);
    return single(im, key, ATTR_VERBATIM, (union attr_item){.text = text});
}

static struct attrs attrs_of(struct importer *im, const json_t *layer, struct result result)
{
    json_t *const config = json_object_get(layer, "config");
    struct attr *const attrs = ARENA_NEW(&im->graph.arena, struct attr, json_object_size(config) + 2);
    size_t count = 0;
    for (void *at = json_object_iter(config); at; at = json_object_iter_next(config, at)) {
        const char *const key = json_object_iter_key(at);
        if (strcmp(key, "name") != 0 && strcmp(key, "layers") != 0 && !json_is_null(json_object_iter_value(at)))
            attrs[count++] = setting(im, key, json_object_iter_value(at));
    }
    attrs[count++] = single(im, "_output_shapes", ATTR_SHAPE, (union attr_item){.shape = result.shape});
    attrs[count++] = single(im, "_output_types", ATTR_TYPE, (union attr_item){.type = result.dtype});
    return attrs_sort(attrs, count);
}

static struct result result_of(struct importer *im, const json_t *layer, const json_t *next, const struct map *results)
{
    const json_t *const declared =
        config_of(layer, "batch_shape") ? config_of(layer, "batch_shape") : config_of(layer, "batch_input_shape");
    const struct result *const taken = map_get(results, map_key(name_of(name_of_layer(layer))));
    if (strcmp(text_of(json_object_get(layer, "class_name")), "InputLayer") == 0)
        return (struct result){shape_of(declared, &im->graph.arena),
                               dtype_from_name(text_of(config_of(layer, "dtype")))};
    /* A layer that is called twice may give two shapes. */
    if (taken && json_array_size(json_object_get(layer, "inbound_nodes")) == 1)
        return *taken;
    return (struct result){
        shape_of(json_object_get(json_object_get(next, "build_config"), "input_shape"), &im->graph.arena),
        DTYPE_UNKNOWN};
}

static void import_layers(struct importer *im, const json_t *model, const char *scope, const references *fed);

/* Imports a layer that is itself a model, and replaces `inputs` with that model's results. */
static void import_nested(struct importer *im, const json_t *model, const char *path, references *inputs)
{
    const json_t *const layers = layers_of(model);
    char *const scope = xformat("%s/", path);
    import_layers(im, model, scope, inputs);
    inputs->len = 0;
    find_references(im, json_object_get(json_object_get(model, "config"), "output_layers"), scope, inputs, NULL);
    if (!inputs->len)
        VEC_PUSH(inputs, reference(im, scope, name_of_layer(json_array_get(layers, json_array_size(layers) - 1)), 0));
    free(scope);
}

static void add_layer(struct importer *im, const json_t *layer, const char *scope, references *inputs,
                      struct result result)
{
    char *const path = xformat("%s%s", scope, name_of_layer(layer));
    im->path_bytes += strlen(path);
    if (json_array_size(layers_of(layer)))
        import_nested(im, layer, path, inputs);
    struct bytes *const copy = ARENA_NEW(&im->graph.arena, struct bytes, inputs->len);
    VEC_EACH (i, inputs)
        copy[i] = inputs->at[i];
    const struct node_def node = {name_of(path), name_of(text_of(json_object_get(layer, "class_name"))),
                                  NULL,          copy,
                                  inputs->len,   attrs_of(im, layer, result)};
    VEC_PUSH(&im->graph.nodes, node);
    free(path);
}

/* `fed` are the tensors that an enclosing model passes in. */
static void import_layers(struct importer *im, const json_t *model, const char *scope, const references *fed)
{
    const json_t *const layers = layers_of(model);
    struct map results = {0};
    references inputs = {0};
    for (size_t i = 0; i < json_array_size(layers); i++)
        find_references(im, json_object_get(json_array_get(layers, i), "inbound_nodes"), scope, NULL, &results);
    for (size_t i = 0, next_fed = 0; i < json_array_size(layers) && im->path_bytes <= LIMIT_MADE_NAME_BYTES; i++) {
        const json_t *const layer = json_array_get(layers, i);
        json_t *const inbound = json_object_get(layer, "inbound_nodes");
        inputs.len = 0;
        find_references(im, inbound, scope, &inputs, NULL);
        if (!inbound && i > 0) /* a Sequential's layers chain in order */
            VEC_PUSH(&inputs, reference(im, scope, name_of_layer(json_array_get(layers, i - 1)), 0));
        else if (!inputs.len && next_fed < fed->len)
            VEC_PUSH(&inputs, fed->at[next_fed++]);
        add_layer(im, layer, scope, &inputs,
                  result_of(im, layer, inbound ? NULL : json_array_get(layers, i + 1), &results));
    }
    VEC_FREE(&inputs);
    map_free(&results);
}

/* Left to itself, Jansson reports a lack of memory as a slip in the syntax. */
__attribute__((constructor)) static void choose_allocator(void)
{
    json_set_alloc_funcs(xmalloc, free);
}

bool graphs_from_keras(struct bytes json, graph_defs *out, struct error *err)
{
    json_error_t failure;
    json_t *const model = json_loadb((const char *)json.data, json.len, 0, &failure);
    if (!model)
        return FAIL(err, "the Keras model's JSON, line %d, column %d: %s", failure.line, failure.column, failure.text);
    struct importer im = {.graph = {.dialect = DIALECT_KERAS}};
    err->text[0] = '\0';
    import_layers(&im, model, "", &(references){0});
    if (!im.graph.nodes.len) /* a subclassed model lists no layers */
        add_layer(&im, model, "", &(references){0}, (struct result){0});
    if (im.path_bytes > LIMIT_MADE_NAME_BYTES)
        error_set(err, "the layers' names are past the limit of 64 MiB in all; the rest are left out");
    json_decref(model);
    VEC_PUSH(out, im.graph);
    return true;
}
