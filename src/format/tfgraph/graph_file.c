#include "format/tfgraph/graph_file.h"

#include "base/limits.h"
#include "format/formats.h"
#include "format/graph_format.h"
#include "format/proto/proto_strip.h"
#include "format/proto/text_format.h"
#include "format/proto/wire.h"
#include "format/tfgraph/meta_graph.h"
#include "format/tfgraph/op_table.h"
#include "format/tfgraph/resolve.h"

/* The wrappers are walked, and only their parts unpacked, one at a time: a bad part then costs just itself, and
 * protobuf-c's copy of a large graph never exists whole. */
struct reading {
    graph_defs *out;
    struct graph_def graph;
    struct converter converter;
    struct arena scratch;
    struct error *err;
};

static const ProtobufCMessageDescriptor *const wrapper_types[] = {
    [WRAPPER_NONE] = &pb__graph__descriptor,
    [WRAPPER_META_GRAPH] = &pb__meta_graph__descriptor,
    [WRAPPER_SAVED_MODEL] = &pb__saved_model__descriptor,
    [WRAPPER_TRACE] = &pb__trace__descriptor,
};

static void note_error(const struct reading *r, const char *text)
{
    if (!r->err->text[0])
        error_set(r->err, "%s", text);
}

static void take_part(struct reading *r, const ProtobufCMessageDescriptor *type, struct bytes bytes)
{
    struct error err;
    const void *const message = message_unpack(type, bytes, &r->scratch, &err);
    if (!message)
        note_error(r, err.text);
    else if (type == &pb__node__descriptor)
        VEC_PUSH(&r->graph.nodes, convert_node(&r->converter, message));
    else if (type == &pb__function__descriptor)
        VEC_PUSH(&r->graph.functions, convert_function(&r->converter, message));
    else if (type == &pb__versions__descriptor)
        r->graph.producer = ((const Pb__Versions *)message)->producer;
    else
        meta_graph_take(&r->graph, &r->converter, message, &r->scratch);
    arena_reset(&r->scratch);
}

static void end_graph(struct reading *r)
{
    if (r->graph.nodes.len || r->graph.functions.len) {
        op_table_complete(&r->graph);
        VEC_PUSH(r->out, r->graph);
    } else {
        graph_def_free(&r->graph);
    }
    r->graph = (struct graph_def){0};
}

static bool is_walked(const ProtobufCMessageDescriptor *type)
{
    return type == &pb__graph__descriptor || type == &pb__library__descriptor || type == &pb__meta_graph__descriptor ||
           type == &pb__trace__graphs__descriptor;
}

static void walk(struct reading *r, const ProtobufCMessageDescriptor *type, struct bytes bytes)
{
    for (struct wire_field f; bytes.len && wire_next(&bytes, &f);) {
        const ProtobufCFieldDescriptor *const field = protobuf_c_message_descriptor_get_field(type, f.number);
        if (!field || field->type != PROTOBUF_C_TYPE_MESSAGE || f.type != WIRE_BYTES)
            continue;
        if (r->out->len >= LIMIT_GRAPHS_IN_FILE) {
            note_error(r, "it holds more graphs than the limit of 10,000; the rest are left out");
            return;
        }
        if (is_walked(field->descriptor))
            walk(r, field->descriptor, f.bytes);
        else
            take_part(r, field->descriptor, f.bytes);
        if (type == &pb__saved_model__descriptor || type == &pb__trace__descriptor)
            end_graph(r);
    }
    if (bytes.len)
        note_error(r, "the graph is malformed or cut short");
}

static int compare_sizes(const void *a, const void *b)
{
    return ORDER(((const struct graph_def *)b)->nodes.len, ((const struct graph_def *)a)->nodes.len);
}

static bool read_bytes(struct bytes bytes, enum graph_wrapper wrapper, graph_defs *out, struct error *err)
{
    struct reading r = {.out = out, .err = err};
    r.converter.arena = &r.graph.arena;
    walk(&r, wrapper_types[wrapper], bytes);
    end_graph(&r);
    /* Ops that ran eagerly during a trace add tiny graphs of their own. */
    if (wrapper == WRAPPER_TRACE)
        VEC_SORT(out, compare_sizes);
    if (r.converter.name_too_long)
        note_error(&r, "a name is longer than the limit of 64 KiB, and has been cut");
    if (r.converter.port_bytes > LIMIT_MADE_NAME_BYTES)
        note_error(&r,
                   "the names of the inputs and outputs are past the limit of 64 MiB in all; the rest are left out");
    if (!out->len)
        note_error(&r, "it holds no nodes");
    resolve_graphs(out, err);
    map_free(&r.converter.names);
    arena_free(&r.scratch);
    return out->len > 0;
}

bool graphs_from_bytes(struct bytes bytes, enum graph_wrapper wrapper, graph_defs *out, struct error *err)
{
    err->text[0] = '\0';
    return read_bytes(bytes, wrapper, out, err);
}

bool graphs_from_source(struct source *source, graph_defs *out, struct error *err)
{
    const struct detected found = format_detect(source);
    const enum graph_wrapper wrapper = found.format == &formats[FORMAT_SAVED_MODEL]  ? WRAPPER_SAVED_MODEL
                                       : found.format == &formats[FORMAT_META_GRAPH] ? WRAPPER_META_GRAPH
                                                                                     : WRAPPER_NONE;
    if (wrapper == WRAPPER_NONE && found.format != &formats[FORMAT_GRAPH_DEF])
        return FAIL(err, "%s", source->error.text[0] ? source->error.text : "not a graph");
    struct buffer wire = {0};
    bool usable = true;
    err->text[0] = '\0';
    if (found.is_text)
        usable =
            text_format_parse(source_read(source, 0, source->size), wrapper_types[wrapper], &wire, err) || wire.len;
    else
        proto_strip(source, (struct extent){0, source->size}, wrapper_types[wrapper], &wire, err);
    if (source->error.text[0])
        *err = source->error;
    usable = usable && read_bytes(buffer_bytes(&wire), wrapper, out, err);
    buffer_free(&wire);
    return usable;
}

static bool read_graph(struct bytes bytes, graph_defs *out, struct error *err)
{
    return graphs_from_bytes(bytes, WRAPPER_NONE, out, err);
}

static bool read_meta_graph(struct bytes bytes, graph_defs *out, struct error *err)
{
    return graphs_from_bytes(bytes, WRAPPER_META_GRAPH, out, err);
}

static bool read_trace(struct bytes bytes, graph_defs *out, struct error *err)
{
    return graphs_from_bytes(bytes, WRAPPER_TRACE, out, err);
}

const struct graph_format tfgraph_format = {.read_file = graphs_from_source, .read_logged = read_graph};
const struct graph_format tfgraph_meta_format = {.read_logged = read_meta_graph};
const struct graph_format tfgraph_trace_format = {.read_logged = read_trace};
