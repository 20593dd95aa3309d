#include "format/onnx/onnx.h"

#include "format/graph_format.h"
#include "format/onnx/importer.h"
#include "format/proto/message.h"
#include "format/proto/proto_strip.h"
#include "format/proto/wire.h"

#include <inttypes.h>
#include <strings.h>

enum { IR_VERSION_FIELD = 1, MODEL_VERSION_FIELD = 5, GRAPH_FIELD = 7 };

bool onnx_field_at(struct source *source, uint64_t *at, struct wire_field *f)
{
    uint64_t payload = *at;
    if (!wire_head_at(source, &payload, UINT64_MAX, f) || wire_payload_len(f) > INT64_MAX / 2)
        return false;
    *at = payload;
    return true;
}

/* Where the graph lies, or would if the file were whole. Only a version and a few texts come before it. */
static bool find_graph(struct source *source, struct extent *graph)
{
    enum { MOST_FIELDS_PASSED = 64, LATEST_CREDIBLE_VERSION = 99 };
    struct wire_field f;
    uint64_t at = 0;
    if (!onnx_field_at(source, &at, &f) || f.number != IR_VERSION_FIELD || f.type != WIRE_VARINT ||
        f.value > LATEST_CREDIBLE_VERSION)
        return false;
    for (int passed = 0; passed < MOST_FIELDS_PASSED && at < source->size && onnx_field_at(source, &at, &f); passed++) {
        if (f.type != (f.number == MODEL_VERSION_FIELD ? WIRE_VARINT : WIRE_BYTES))
            return false;
        *graph = (struct extent){at, wire_payload_len(&f)};
        if (f.number == GRAPH_FIELD)
            return true;
        at += graph->len;
    }
    return false;
}

enum match onnx_match(struct file_head *head)
{
    enum { LAST_FIELD_OF_GRAPH = 16 };
    struct extent graph;
    struct wire_field first;
    const bool is_model = find_graph(head->source, &graph) && onnx_field_at(head->source, &graph.offset, &first) &&
                          first.type == WIRE_BYTES && first.number <= LAST_FIELD_OF_GRAPH && first.value < graph.len;
    return is_model ? MATCH_BINARY : MATCH_NONE;
}

bool onnx_is_model_path(const char *path)
{
    const char *const ending = strrchr(path, '.');
    return ending && strcasecmp(ending, ".onnx") == 0;
}

static const struct name *describe_writer(const Pb__OnnxModel *model, uint32_t version)
{
    enum { LONGEST = 100 };
    const struct bytes name = message_bytes(model->producer_name);
    const struct bytes release = message_bytes(model->producer_version);
    struct buffer text = {0};
    buffer_puts(&text, "ONNX");
    if (version)
        buffer_printf(&text, " opset %" PRIu32, version);
    if (name.len)
        buffer_printf(&text, " from %.*s%s%.*s", (int)MIN(name.len, LONGEST), name.data, release.len ? " " : "",
                      (int)MIN(release.len, LONGEST), release.data);
    return name_of_buffer(&text);
}

static void import(const Pb__OnnxModel *model, struct source *source, struct graph_def *g)
{
    struct importer im = {g, source};
    const uint32_t version = onnx_version_of(model->op_sets, model->n_op_sets, 0);
    g->version = describe_writer(model, version);
    for (size_t i = 0; i < model->n_functions; i++) {
        const Pb__OnnxFunction *const f = model->functions[i];
        map_put_const(&im.functions, map_key(onnx_op_name(&im, f->domain, f->name, f->overload)), f);
    }
    onnx_import_graph(&im, model->graph_def, version);
    map_free(&im.names);
    map_free(&im.traits);
    map_free(&im.functions);
    map_free(&im.copies);
    map_free(&im.body_names);
    arena_free(&im.scratch);
}

static void strip(struct source *source, struct buffer *wire, struct error *err)
{
    struct extent graph;
    const bool is_whole = proto_strip(source, (struct extent){0, source->size}, &pb__onnx_model__descriptor, wire, err);
    if (source->error.text[0])
        *err = source->error;
    else if (!is_whole && find_graph(source, &graph) && graph.offset + graph.len > source->size)
        error_set(err, "cut short, or still being written: it has %" PRIu64 " of at least %" PRIu64 " bytes",
                  source->size, graph.offset + graph.len);
}

static bool read_file(struct source *source, graph_defs *out, struct error *err)
{
    const char *const placeholder = detect_placeholder(source);
    if (placeholder)
        return FAIL(err, "%s", placeholder);
    struct buffer wire = {0};
    struct arena messages = {0};
    struct error malformed = {0};
    struct graph_def g = {.dialect = DIALECT_ONNX};
    err->text[0] = '\0';
    strip(source, &wire, err);
    const Pb__OnnxModel *const model =
        message_unpack(&pb__onnx_model__descriptor, buffer_bytes(&wire), &messages, &malformed);
    buffer_free(&wire);
    if (model && model->graph_def)
        import(model, source, &g);
    arena_free(&messages);
    if (!err->text[0] && !g.nodes.len)
        error_set(err, "%s", model ? "it holds no nodes" : malformed.text);
    if (g.nodes.len)
        VEC_PUSH(out, g);
    else
        graph_def_free(&g);
    return out->len > 0;
}

const struct graph_format onnx_format = {.read_file = read_file};
