/* The model description that Keras logs, as a graph with a node for each layer. */
#include "base/limits.h"
#include "format/graph_format.h"
#include "format/json/json.h"

#include <inttypes.h>

/* A model within a model becomes a name scope, whose own node stands for its result. */
struct importer {
    struct graph_def graph;
    size_t path_bytes;
};

typedef VEC(struct edge_def) references;

static json_object *config_of(json_object *layer, const char *key)
{
    return json_member(json_member(layer, "config"), key);
}

static const char *name_of_layer(json_object *layer)
{
    return json_text(config_of(layer, "name") ? config_of(layer, "name") : json_member(layer, "name"));
}

static json_object *layers_of(json_object *model)
{
    json_object *const config = json_member(model, "config");
    return json_object_is_type(config, json_type_array) ? config : json_member(config, "layers");
}

static struct shape shape_of(json_object *sizes, struct arena *arena)
{
    const size_t rank = json_length(sizes);
    int64_t *const out = ARENA_NEW(arena, int64_t, rank);
    bool valid = json_object_is_type(sizes, json_type_array) && rank <= LIMIT_RANK;
    for (size_t i = 0; i < rank; i++) {
        json_object *const size = json_item(sizes, i);
        out[i] = json_object_is_type(size, json_type_int) ? MAX(json_object_get_int64(size), -1) : -1;
        valid = valid && (json_object_is_type(size, json_type_int) || !size);
    }
    return valid ? (struct shape){out, (uint32_t)rank, true} : (struct shape){0};
}

/* [layer, call, output], in Keras 3 under "keras_history" and in Keras 2 as it is. Keras 2 writes a constant argument
 * in the same form. */
static bool is_reference(json_object *value)
{
    return json_object_is_type(json_item(value, 0), json_type_string) &&
           strcmp(json_text(json_item(value, 0)), "_CONSTANT_VALUE") != 0 &&
           json_object_is_type(json_item(value, 1), json_type_int) &&
           json_object_is_type(json_item(value, 2), json_type_int);
}

static struct edge_def reference(struct importer *im, const char *scope, const char *layer, int64_t output)
{
    char *const text = xformat("%s%s:%" PRId64, scope, layer, output);
    const struct bytes copy = arena_copy(&im->graph.arena, bytes_of(text));
    im->path_bytes += copy.len;
    free(text);
    return (struct edge_def){
        .written = copy, .node = UNRESOLVED, .output = output < 0 ? UNRESOLVED : (uint32_t)MIN(output, INT32_MAX)};
}

/* The layer that a reference is to, with its scope. */
static struct bytes layer_of(const struct edge_def *e)
{
    const uint8_t *const colon = memrchr(e->written.data, ':', e->written.len);
    return bytes_at(e->written.data, (size_t)(colon - e->written.data));
}

static void note_result(struct importer *im, json_object *tensor, struct map *results)
{
    json_object *const history = json_member(tensor, "keras_history");
    if (!results || !is_reference(history) || json_object_get_int64(json_item(history, 2)) != 0)
        return;
    struct output_def *const result = ARENA_NEW(&im->graph.arena, struct output_def, 1);
    *result = (struct output_def){NULL, shape_of(json_member(tensor, "shape"), &im->graph.arena),
                                  dtype_from_name(json_text(json_member(tensor, "dtype")))};
    map_put(results, map_key(name_of(json_text(json_item(history, 0)))), result);
}

static int compare_members(const void *a, const void *b)
{
    return strcmp(json_key(*(const struct lh_entry *const *)a), json_key(*(const struct lh_entry *const *)b));
}

/* In the order in which Keras flattens a structure, which takes a dictionary by its sorted keys. */
static void find_references(struct importer *im, json_object *value, const char *scope, references *out,
                            struct map *results)
{
    const bool refers = is_reference(value);
    if (refers && out && im->path_bytes <= LIMIT_MADE_NAME_BYTES)
        VEC_PUSH(out, reference(im, scope, json_text(json_item(value, 0)), json_object_get_int64(json_item(value, 2))));
    note_result(im, value, results);
    for (size_t i = 0; i < json_length(value); i++)
        find_references(im, json_item(value, i), scope, out, results);
    VEC(const struct lh_entry *) members = {0};
    for (const struct lh_entry *at = json_members(value); at; at = lh_entry_next(at))
        VEC_PUSH(&members, at);
    VEC_SORT(&members, compare_members);
    VEC_EACH (i, &members)
        find_references(im, lh_entry_v(members.at[i]), scope, out, results);
    VEC_FREE(&members);
}

static struct attr single(struct importer *im, const char *key, enum attr_kind kind, union attr_item item)
{
    union attr_item *const items = ARENA_NEW(&im->graph.arena, union attr_item, 1);
    *items = item;
    return (struct attr){.key = name_of(key), .items = items, .count = 1, .kind = (uint8_t)kind};
}

static struct attr setting(struct importer *im, const char *key, json_object *value)
{
    /* Initializers and the like are objects, of which the class says enough. */
    json_object *const class = json_member(value, "class_name");
    json_object *const brief = config_of(value, "name") ? config_of(value, "name") : class ? class : value;
    struct buffer described = {0};
    json_describe(&described, brief);
    const struct bytes text = arena_copy(&im->graph.arena, buffer_bytes(&described));
    buffer_free(&described);
    return single(im, key, ATTR_VERBATIM, (union attr_item){.text = text});
}

static struct attrs attrs_of(struct importer *im, json_object *layer, struct output_def result)
{
    json_object *const config = json_member(layer, "config");
    const size_t settings = json_members(config) ? (size_t)json_object_object_length(config) : 0;
    struct attr *const attrs = ARENA_NEW(&im->graph.arena, struct attr, settings + 2);
    size_t count = 0;
    for (const struct lh_entry *at = json_members(config); at; at = lh_entry_next(at)) {
        const char *const key = json_key(at);
        if (strcmp(key, "name") != 0 && strcmp(key, "layers") != 0 && lh_entry_v(at))
            attrs[count++] = setting(im, key, lh_entry_v(at));
    }
    attrs[count++] = single(im, "_output_shapes", ATTR_SHAPE, (union attr_item){.shape = result.shape});
    attrs[count++] = single(im, "_output_types", ATTR_TYPE, (union attr_item){.type = result.dtype});
    return attrs_sort(attrs, count);
}

static struct output_def result_of(struct importer *im, json_object *layer, json_object *next,
                                   const struct map *results)
{
    json_object *const declared =
        config_of(layer, "batch_shape") ? config_of(layer, "batch_shape") : config_of(layer, "batch_input_shape");
    const struct output_def *const taken = map_get(results, map_key(name_of(name_of_layer(layer))));
    if (strcmp(json_text(json_member(layer, "class_name")), "InputLayer") == 0)
        return (struct output_def){NULL, shape_of(declared, &im->graph.arena),
                                   dtype_from_name(json_text(config_of(layer, "dtype")))};
    /* A layer that is called twice may give two shapes. */
    if (taken && json_length(json_member(layer, "inbound_nodes")) == 1)
        return *taken;
    return (struct output_def){
        NULL, shape_of(json_member(json_member(next, "build_config"), "input_shape"), &im->graph.arena), DTYPE_UNKNOWN};
}

static void find_outputs(struct importer *im, json_object *model, const char *scope, references *out)
{
    json_object *const layers = layers_of(model);
    out->len = 0;
    find_references(im, config_of(model, "output_layers"), scope, out, NULL);
    if (!out->len && json_length(layers)) /* a Sequential's is its last layer */
        VEC_PUSH(out, reference(im, scope, name_of_layer(json_item(layers, json_length(layers) - 1)), 0));
}

static void import_layers(struct importer *im, json_object *model, const char *scope, const references *fed);

/* Imports a layer that is itself a model, and replaces `inputs` with that model's results. */
static void import_nested(struct importer *im, json_object *model, const char *path, references *inputs)
{
    char *const scope = xformat("%s/", path);
    import_layers(im, model, scope, inputs);
    find_outputs(im, model, scope, inputs);
    free(scope);
}

/* How the tensors that an enclosing model passes in are shared out. */
struct feeding {
    const references *fed; /* by one call after another */
    size_t per_call;
    references declared;
    struct map waiting; /* an input layer's name -> its place in `declared` */
    size_t next;        /* for a model that declares no inputs */
};

static struct feeding feeding_start(struct importer *im, json_object *model, const references *fed)
{
    const size_t calls = json_length(json_member(model, "inbound_nodes"));
    struct feeding f = {fed, calls && fed->len % calls == 0 ? fed->len / calls : fed->len};
    find_references(im, config_of(model, "input_layers"), "", &f.declared, NULL);
    VEC_EACH (i, &f.declared)
        map_put(&f.waiting, map_key(name_intern(layer_of(&f.declared.at[i]))), &f.declared.at[i]);
    return f;
}

static void feed(struct feeding *f, json_object *layer, references *inputs)
{
    const uint64_t key = map_key(name_of(name_of_layer(layer)));
    const struct edge_def *const declared = map_get(&f->waiting, key);
    const size_t position = declared ? (size_t)(declared - f->declared.at) : f->declared.len ? SIZE_MAX : f->next++;
    map_put(&f->waiting, key, NULL);
    for (size_t i = position; position < f->per_call && i < f->fed->len; i += f->per_call)
        VEC_PUSH(inputs, f->fed->at[i]);
}

static void add_layer(struct importer *im, json_object *layer, const char *scope, references *inputs,
                      struct output_def result)
{
    char *const path = xformat("%s%s", scope, name_of_layer(layer));
    im->path_bytes += strlen(path);
    if (json_length(layers_of(layer)))
        import_nested(im, layer, path, inputs);
    const struct node_def node = {.name = name_of(path),
                                  .op = name_of(json_text(json_member(layer, "class_name"))),
                                  .inputs = ARENA_NEW(&im->graph.arena, struct edge_def, inputs->len),
                                  .outputs = ARENA_NEW(&im->graph.arena, struct output_def, 1),
                                  .input_count = (uint32_t)inputs->len,
                                  .output_count = 1,
                                  .attrs = attrs_of(im, layer, result)};
    VEC_EACH (i, inputs)
        node.inputs[i] = inputs->at[i];
    node.outputs[0] = result;
    VEC_PUSH(&im->graph.nodes, node);
    free(path);
}

/* `fed` are the tensors that an enclosing model passes in. */
static void import_layers(struct importer *im, json_object *model, const char *scope, const references *fed)
{
    json_object *const layers = layers_of(model);
    struct feeding feeding = feeding_start(im, model, fed);
    struct map results = {0};
    references inputs = {0};
    for (size_t i = 0; i < json_length(layers); i++)
        find_references(im, json_member(json_item(layers, i), "inbound_nodes"), scope, NULL, &results);
    for (size_t i = 0; i < json_length(layers) && im->path_bytes <= LIMIT_MADE_NAME_BYTES; i++) {
        json_object *const layer = json_item(layers, i);
        json_object *const inbound = json_member(layer, "inbound_nodes");
        inputs.len = 0;
        find_references(im, inbound, scope, &inputs, NULL);
        if (!inbound && i > 0) /* a Sequential's layers chain in order */
            VEC_PUSH(&inputs, reference(im, scope, name_of_layer(json_item(layers, i - 1)), 0));
        else if (!inputs.len)
            feed(&feeding, layer, &inputs);
        add_layer(im, layer, scope, &inputs, result_of(im, layer, inbound ? NULL : json_item(layers, i + 1), &results));
    }
    VEC_FREE(&inputs);
    map_free(&results);
    VEC_FREE(&feeding.declared);
    map_free(&feeding.waiting);
}

static void resolve_edge(struct graph_def *g, const struct map *by_name, struct edge_def *e)
{
    struct node_def *const from = e->output == UNRESOLVED ? NULL : map_get(by_name, map_key(name_find(layer_of(e))));
    if (!from)
        return;
    e->node = (uint32_t)(from - g->nodes.at);
    from->output_count = MAX(from->output_count, e->output + 1);
}

/* Points the edges at their layers, and gives each layer as many outputs as are taken from it. */
static void resolve_edges(struct graph_def *g, const references *outputs)
{
    struct map by_name = {0};
    struct map traits = {0};
    for (size_t i = g->nodes.len; i-- > 0;)
        map_put(&by_name, map_key(g->nodes.at[i].name), &g->nodes.at[i]);
    VEC_EACH (i, &g->nodes)
        for (size_t j = 0; j < g->nodes.at[i].input_count; j++)
            resolve_edge(g, &by_name, &g->nodes.at[i].inputs[j]);
    VEC_EACH (i, outputs)
        resolve_edge(g, &by_name, &outputs->at[i]);
    VEC_EACH (i, &g->nodes) {
        struct node_def *const n = &g->nodes.at[i];
        const struct output_def first = n->outputs[0];
        n->traits = op_traits_of(n->op, &traits, &g->arena);
        graph_def_add_outputs(g, n, n->output_count);
        if (n->output_count)
            n->outputs[0] = first;
    }
    map_free(&by_name);
    map_free(&traits);
}

static void declare_ports(struct graph_def *g, const references *tensors, bool is_output)
{
    VEC_EACH (i, tensors)
        VEC_PUSH(&g->ports, (struct port_def){.tensor = name_intern(tensors->at[i].written), .is_output = is_output});
}

static bool read_model(struct bytes json, graph_defs *out, struct error *err)
{
    json_object *model;
    if (!json_read(json, &model, err)) {
        error_prefix(err, "the Keras model's JSON, ");
        return false;
    }
    struct importer im = {.graph = {.nodes_are_layers = true}};
    references inputs = {0};
    references outputs = {0};
    err->text[0] = '\0';
    find_references(&im, config_of(model, "input_layers"), "", &inputs, NULL);
    find_outputs(&im, model, "", &outputs);
    import_layers(&im, model, "", &(references){0});
    if (!im.graph.nodes.len) /* a subclassed model lists no layers */
        add_layer(&im, model, "", &(references){0}, (struct output_def){0});
    if (im.path_bytes > LIMIT_MADE_NAME_BYTES)
        error_set(err, "the layers' names are past the limit of 64 MiB in all; the rest are left out");
    json_object_put(model);
    resolve_edges(&im.graph, &outputs);
    declare_ports(&im.graph, &inputs, false);
    declare_ports(&im.graph, &outputs, true);
    VEC_FREE(&inputs);
    VEC_FREE(&outputs);
    VEC_PUSH(out, im.graph);
    return true;
}

const struct graph_format keras_format = {.read_logged = read_model};
