/* A model within a model becomes a name scope, whose own node represents its result. The second call of a shared layer
 * is name#2, and only the first has its parameters. */
#include "format/keras/keras.h"

#include "format/keras/layer_rule.h"
#include "format/keras/wiring.h"

#include <inttypes.h>

/* The cost of a node towards LIMIT_KERAS_STEPS, where an input or an option costs 1. */
enum { LAYER_STEPS = 64 };

struct importer {
    struct graph_def graph;
    struct rule_book book;
    struct map wirings;   /* a model's JSON -> struct wiring */
    struct map options;   /* a layer's JSON -> struct attrs */
    struct map counted;   /* the layers whose parameters a node has */
    struct map namesakes; /* the hash of a name -> the last layer to have it */
    struct map traits;
    const fixed_shapes *shapes;
};

/* Tensors that are passed on, with what the rules need to know of each. */
struct tensors {
    VEC(struct edge_def) edges;
    VEC(struct operand) operands; /* masks are left out */
};

static const struct tensors nothing_fed;

/* One call of a model. */
struct frame {
    const struct wiring *wiring;
    const char *scope;
    const struct tensors *fed;
    uint32_t *nodes; /* for each call, its node counted from 1; 0 until there is one */
    int depth;
    bool is_frozen;
};

static void tensors_free(struct tensors *t)
{
    VEC_FREE(&t->edges);
    VEC_FREE(&t->operands);
}

static bool is_within_limits(struct importer *im)
{
    if (im->graph.spent.name_bytes > LIMIT_MADE_NAME_BYTES)
        return FAIL(&im->graph.warning, "the layers' names are past the limit of 64 MiB in all; the rest are left out");
    if (im->book.steps > LIMIT_KERAS_STEPS)
        return FAIL(
            &im->graph.warning,
            "its layers, with their inputs and settings, are past the limit of %d in all; the rest are left out",
            LIMIT_KERAS_STEPS);
    return true;
}

static const struct wiring *wiring_of(struct importer *im, json_object *model)
{
    struct wiring *w = map_get(&im->wirings, map_key(model));
    if (!w) {
        w = xcalloc(1, sizeof *w);
        wiring_read(w, model);
        map_put(&im->wirings, map_key(model), w);
    }
    return w;
}

static void put_path(struct buffer *out, const char *scope, const char *layer, size_t ordinal)
{
    buffer_printf(out, "%s%s", scope, layer);
    if (ordinal)
        buffer_printf(out, "#%zu", ordinal + 1);
}

static bool is_mask(const char *keyword)
{
    enum { LONGEST = 32 };
    return bytes_ends(bytes_at(keyword, strnlen(keyword, LONGEST)), "mask");
}

static void take(struct importer *im, const struct frame *f, const struct tensor_use *use, bool masks_too,
                 struct tensors *out)
{
    struct buffer text = {0};
    put_path(&text, f->scope, use->layer, (size_t)use->ordinal);
    buffer_printf(&text, ":%" PRId64, use->output);
    const bool is_made = use->call != NO_CALL && f->nodes[use->call];
    const struct edge_def edge = {arena_copy(&im->graph.arena, buffer_bytes(&text)),
                                  is_made ? f->nodes[use->call] - 1 : UNRESOLVED,
                                  is_made ? (uint32_t)use->output : UNRESOLVED};
    const struct node_def *const from = is_made ? &im->graph.nodes.at[edge.node] : NULL;
    const struct output_def tensor =
        from && edge.output < from->output_count ? from->outputs[edge.output] : (struct output_def){0};
    VEC_PUSH(&out->edges, edge);
    if (masks_too || !is_mask(use->keyword))
        VEC_PUSH(&out->operands, (struct operand){dims_of(tensor.shape), tensor.dtype, use->keyword});
    im->graph.spent.name_bytes += text.len;
    im->book.steps++;
    buffer_free(&text);
}

static struct attr single(struct importer *im, const char *key, enum attr_kind kind, union attr_item item)
{
    union attr_item *const items = ARENA_NEW(&im->graph.arena, union attr_item, 1);
    *items = item;
    return (struct attr){.key = name_of(key), .items = items, .count = 1, .kind = (uint8_t)kind};
}

/* A layer that a wrapper holds, or that is an activation. */
static bool is_inner_layer(json_object *value)
{
    return keras_option(value, "trainable") && !keras_layers(value);
}

static struct attr option_attr(struct importer *im, const char *key, json_object *value)
{
    /* Initializers and the like are objects, of which the class says enough. An inner layer's name has a counter. */
    json_object *const class = json_member(value, "class_name");
    json_object *const brief = keras_option(value, "name") && !is_inner_layer(value) ? keras_option(value, "name")
                               : class                                               ? class
                                                                                     : value;
    struct buffer described = {0};
    json_describe(&described, brief);
    const struct bytes text = arena_copy(&im->graph.arena, buffer_bytes(&described));
    buffer_free(&described);
    return single(im, key, ATTR_VERBATIM, (union attr_item){.text = text});
}

typedef VEC(struct attr) attr_list;

/* Those of an inner layer go under its key, as in layer.units. */
static void list_options(struct importer *im, json_object *layer, const char *prefix, attr_list *out)
{
    for (const struct lh_entry *at = json_members(json_member(layer, "config")); at; at = lh_entry_next(at)) {
        if (strcmp(json_key(at), "name") == 0 || (strcmp(json_key(at), "layers") == 0 && keras_layers(layer)) ||
            !lh_entry_v(at))
            continue;
        char *const key = xformat("%.200s%s%s", prefix, *prefix ? "." : "", json_key(at));
        VEC_PUSH(out, option_attr(im, key, keras_unwrap(lh_entry_v(at))));
        if (is_inner_layer(lh_entry_v(at)))
            list_options(im, lh_entry_v(at), key, out);
        free(key);
    }
}

static struct attrs options_of(struct importer *im, json_object *layer)
{
    json_object *const config = json_member(layer, "config");
    const struct attrs *const known = map_get(&im->options, map_key(config));
    if (known || !json_members(config))
        return known ? *known : (struct attrs){0};
    attr_list options = {0};
    list_options(im, layer, "", &options);
    struct attrs *const made = ARENA_NEW(&im->graph.arena, struct attrs, 1);
    *made = (struct attrs){
        (const void *)arena_copy(&im->graph.arena, bytes_at(options.at, options.len * sizeof *options.at)).data,
        options.len};
    VEC_FREE(&options);
    map_put(&im->options, map_key(config), made);
    return *made;
}

static struct attrs attrs_of(struct importer *im, json_object *layer, struct output_def result)
{
    const struct attrs options = options_of(im, layer);
    struct attr *const attrs = ARENA_NEW(&im->graph.arena, struct attr, options.len + 2);
    for (size_t i = 0; i < options.len; i++)
        attrs[i] = options.at[i];
    attrs[options.len] = single(im, "_output_shapes", ATTR_SHAPE, (union attr_item){.shape = result.shape});
    attrs[options.len + 1] = single(im, "_output_types", ATTR_TYPE, (union attr_item){.type = result.dtype});
    im->book.steps += options.len;
    return attrs_sort(attrs, options.len + 2);
}

/* On a conflict, the shape that the file states wins. */
static struct dims refine(struct dims stated, struct dims derived)
{
    return dims_conflict(stated, derived) ? stated : dims_both(stated, derived);
}

/* An input layer has a shape, and in old files so has the first layer of a Sequential. */
static struct operand declared_input(json_object *layer, struct operand fed)
{
    json_object *const shape =
        keras_option(layer, keras_option(layer, "batch_shape") ? "batch_shape" : "batch_input_shape");
    const bool is_input = strcmp(keras_class(layer), "InputLayer") == 0;
    fed.dims = refine(keras_dims(shape), fed.dims);
    fed.dtype = is_input && keras_compute_type(layer) ? keras_compute_type(layer) : fed.dtype;
    if (!fed.dims.has_rank)
        fed.dims = keras_dims(keras_built_for(layer));
    return fed;
}

static void gather_inputs(struct importer *im, const struct frame *f, const struct call *call, struct tensors *in)
{
    const bool is_model = keras_layers(call->layer);
    for (size_t i = 0; i < call->input_count && is_within_limits(im); i++) {
        const struct tensor_use *const use = &f->wiring->taken.at[call->first_input + i];
        /* A model's inputs may be named as masks are, but they come first. */
        take(im, f, use, is_model, in);
    }
    if (call->fed_by < f->fed->edges.len)
        VEC_PUSH(&in->edges, f->fed->edges.at[call->fed_by]);
    if (!in->operands.len) {
        const struct operand fed =
            call->fed_by < f->fed->operands.len ? f->fed->operands.at[call->fed_by] : (struct operand){.keyword = ""};
        VEC_PUSH(&in->operands, declared_input(call->layer, fed));
    }
}

static uint64_t count_from(int64_t size)
{
    return size < 0 ? UNKNOWN_COUNT : (uint64_t)size;
}

static int64_t shared_number(json_object *layer)
{
    return keras_number(json_member(layer, "shared_object_id"));
}

/* A layer that two models share is written twice, with one number. Keras 3 may leave that out the first time. */
static bool is_counted_already(struct importer *im, json_object *layer)
{
    const uint64_t key = shared_number(layer) >= 0 ? (uint64_t)shared_number(layer) << 1 | 1U : map_key(layer);
    const uint64_t name = name_hash(bytes_of(keras_name(layer)));
    json_object *const namesake = map_get(&im->namesakes, name);
    const bool is_counted =
        map_get(&im->counted, key) || (namesake && (shared_number(namesake) < 0) != (shared_number(layer) < 0) &&
                                       strcmp(keras_class(namesake), keras_class(layer)) == 0);
    map_put(&im->counted, key, layer);
    map_put(&im->namesakes, name, layer);
    return is_counted;
}

static const struct layer_counts *counts_of(struct importer *im, const struct frame *f, const struct layer_call *c)
{
    struct layer_counts *const counts = ARENA_NEW(&im->graph.arena, struct layer_counts, 1);
    counts->multiply_adds = count_from(c->multiply_adds);
    if (!is_counted_already(im, c->layer)) {
        counts->parameters = count_from(size_add(c->trainable, c->untrainable));
        counts->trainable = f->is_frozen ? 0 : count_from(c->trainable);
    }
    return counts;
}

static void give_outputs(struct importer *im, const struct frame *f, size_t index, const struct tensors *results,
                         struct node_def *n)
{
    const struct call *const call = &f->wiring->calls.at[index];
    graph_def_add_outputs(&im->graph, n, call->output_count);
    for (size_t i = 0; i < n->output_count; i++) {
        json_object *const stated = wiring_stated(f->wiring, index, i);
        const struct operand derived = i < results->operands.len ? results->operands.at[i] : (struct operand){0};
        const enum dtype type = stated ? dtype_from_name(json_text(json_member(stated, "dtype"))) : DTYPE_UNKNOWN;
        struct dims dims =
            refine(keras_dims(json_member(stated, "shape")), dims_are_valid(derived.dims) ? derived.dims : NO_DIMS);
        /* A layer may have been built for another model, so this is the last resort. */
        dims = dims.has_rank || i ? dims : keras_dims(call->built_for);
        n->outputs[i] =
            (struct output_def){.shape = dims_keep(dims, &im->graph.arena), .dtype = type ? type : derived.dtype};
    }
}

static void import_model(struct importer *im, json_object *model, struct frame f, struct tensors *results);

static void import_call(struct importer *im, const struct frame *f, size_t index)
{
    const struct call *const call = &f->wiring->calls.at[index];
    struct tensors in = {0};
    struct tensors results = {0};
    struct buffer path = {0};
    gather_inputs(im, f, call, &in);
    put_path(&path, f->scope, keras_name(call->layer), call->ordinal);
    struct node_def n = {.name = name_intern(buffer_bytes(&path)), .op = name_of(keras_class(call->layer))};
    im->graph.spent.name_bytes += n.name->len + n.op->len;
    struct layer_call c = {&im->book, call->layer, in.operands.at, in.operands.len, f->depth, call->arguments};
    const bool is_model = keras_layers(call->layer) && f->depth <= LIMIT_NESTING;
    if (is_model) {
        buffer_putc(&path, '/');
        import_model(im, call->layer, (struct frame){.scope = path.at, &in, .depth = f->depth + 1, f->is_frozen},
                     &results);
    } else if (name_is(n.op, "InputLayer")) {
        VEC_EACH (i, im->shapes)
            in.operands.at[0].dims = im->shapes->at[i].node == n.name ? im->shapes->at[i].dims : in.operands.at[0].dims;
        VEC_PUSH(&results.operands, in.operands.at[0]);
    } else {
        layer_rule_apply(&c);
        for (size_t i = 0; i < MOST_RESULTS; i++)
            VEC_PUSH(&results.operands, (struct operand){c.out[i], c.dtype});
    }
    const struct tensors *const taken = is_model ? &results : &in;
    n.input_count = (uint32_t)taken->edges.len;
    n.inputs = ARENA_NEW(&im->graph.arena, struct edge_def, n.input_count);
    VEC_EACH (i, &taken->edges)
        n.inputs[i] = taken->edges.at[i];
    give_outputs(im, f, index, &results, &n);
    n.traits = op_traits_in(DIALECT_KERAS, n.op, &im->traits, &im->graph.arena);
    n.attrs = attrs_of(im, call->layer, n.output_count ? n.outputs[0] : (struct output_def){0});
    n.counts = counts_of(im, f, &c);
    VEC_PUSH(&im->graph.nodes, n);
    f->nodes[index] = (uint32_t)im->graph.nodes.len;
    im->book.steps += LAYER_STEPS;
    buffer_free(&path);
    tensors_free(&in);
    tensors_free(&results);
}

/* Adds a node for each call. The caller has set the frame's scope, inputs and depth. */
static void import_model(struct importer *im, json_object *model, struct frame f, struct tensors *results)
{
    f.wiring = wiring_of(im, model);
    f.nodes = xcalloc(f.wiring->calls.len, sizeof *f.nodes);
    f.is_frozen = f.is_frozen || !keras_flag(model, "trainable", true);
    for (size_t i = 0; i < f.wiring->order.len && is_within_limits(im); i++)
        import_call(im, &f, f.wiring->order.at[i]);
    for (size_t i = 0; i < f.wiring->outputs.len && is_within_limits(im); i++)
        take(im, &f, &f.wiring->outputs.at[i], true, results);
    free(f.nodes);
}

static int64_t size_of_count(uint64_t count)
{
    return count == UNKNOWN_COUNT ? SIZE_UNKNOWN : (int64_t)count;
}

/* A model inside a wrapper such as TimeDistributed is imported only to be summed up. */
static void run_model(void *context, struct layer_call *c)
{
    struct importer *const im = context;
    const size_t before = im->graph.nodes.len;
    struct tensors fed = {0};
    struct tensors results = {0};
    VEC_PUSH(&fed.operands, c->in[0]);
    import_model(im, c->layer, (struct frame){.scope = "", &fed, .depth = c->depth + 1}, &results);
    for (; im->graph.nodes.len > before; im->graph.nodes.len--) {
        const struct layer_counts *const counts = VEC_LAST(&im->graph.nodes).counts;
        const bool is_known = counts->parameters != UNKNOWN_COUNT;
        c->trainable = size_add(c->trainable, size_of_count(counts->trainable));
        c->untrainable =
            size_add(c->untrainable, is_known ? (int64_t)(counts->parameters - counts->trainable) : SIZE_UNKNOWN);
        c->multiply_adds = size_add(c->multiply_adds, size_of_count(counts->multiply_adds));
    }
    if (results.operands.len) {
        c->out[0] = results.operands.at[0].dims;
        c->dtype = results.operands.at[0].dtype;
    }
    if (!is_within_limits(im))
        layer_call_give_up(c);
    tensors_free(&fed);
    tensors_free(&results);
}

/* A subclassed model lists no layers, and is shown as one. */
static void import_as_layer(struct importer *im, json_object *model)
{
    struct wiring w = {0};
    uint32_t node = 0;
    VEC_PUSH(&w.calls, (struct call){model, .output_count = 1, NO_CALL});
    import_call(im, &(struct frame){&w, "", &nothing_fed, &node}, 0);
    wiring_free(&w);
}

static void declare_ports(struct graph_def *g, const tensor_uses *uses, bool is_output)
{
    struct buffer name = {0};
    VEC_EACH (i, uses) {
        buffer_truncate(&name, 0);
        put_path(&name, "", uses->at[i].layer, (size_t)uses->at[i].ordinal);
        buffer_printf(&name, ":%" PRId64, uses->at[i].output);
        VEC_PUSH(&g->ports, (struct port_def){.tensor = name_intern(buffer_bytes(&name)), .is_output = is_output});
    }
    buffer_free(&name);
}

static void importer_free(struct importer *im)
{
    size_t cursor = 0;
    for (struct wiring *w; (w = map_next(&im->wirings, &cursor));)
        wiring_free(w);
    map_free_values(&im->wirings);
    map_free(&im->options);
    map_free(&im->counted);
    map_free(&im->namesakes);
    map_free(&im->traits);
    map_free(&im->book.rules);
}

bool keras_read_fixed(struct bytes json, const fixed_shapes *shapes, graph_defs *out, struct error *err)
{
    json_object *model;
    if (!json_read(json, &model, err)) {
        error_prefix(err, "the Keras model's JSON, ");
        return false;
    }
    struct importer im = {
        .graph = {.dialect = DIALECT_KERAS}, .book = {.run_model = run_model, .context = &im}, .shapes = shapes};
    im.graph.config = arena_copy(&im.graph.arena, json);
    struct tensors results = {0};
    import_model(&im, model, (struct frame){.scope = "", &nothing_fed}, &results);
    if (!im.graph.nodes.len)
        import_as_layer(&im, model);
    declare_ports(&im.graph, &wiring_of(&im, model)->inputs, false);
    declare_ports(&im.graph, &wiring_of(&im, model)->outputs, true);
    if (im.book.is_too_deep)
        error_set(&im.graph.warning, "its models and wrappers are past the limit of %d deep; the rest are left out",
                  LIMIT_NESTING);
    *err = im.graph.warning;
    /* The graph's names are its own from here on, and linking has a limit of the same size. */
    im.graph.spent.name_bytes = 0;
    tensors_free(&results);
    importer_free(&im);
    json_object_put(model);
    VEC_PUSH(out, im.graph);
    return true;
}

bool keras_read_json(struct bytes json, graph_defs *out, struct error *err)
{
    return keras_read_fixed(json, &(fixed_shapes){0}, out, err);
}
