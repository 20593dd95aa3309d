/* The subgraphs that can be run from outside share the top level, as a SavedModel's signatures do. The others, such as
 * the bodies of loops, are functions. */
#include "format/tflite/tflite.h"

#include "base/distinct_name.h"
#include "base/limits.h"
#include "format/tflite/reader.h"

#include <inttypes.h>

enum { SUBGRAPH_BYTES = 1024, PORT_BYTES = 256 };

enum match tflite_match(struct file_head *head)
{
    const struct bytes start = source_read(head->source, 0, 8);
    return start.len == 8 && bytes_ends(start, "TFL3") ? MATCH_BINARY : MATCH_NONE;
}

static void list_subgraphs(struct lite_reader *r, struct flat_vector list, struct arena *scratch)
{
    struct map names = {0};
    for (size_t i = 0; i < list.count && lite_afford(r, SUBGRAPH_BYTES); i++) {
        const struct flat_table table = flat_table_at(&r->fb, list, i);
        const struct name *const name = lite_text(r, table, SUBGRAPH_NAME);
        VEC_PUSH(&r->subgraphs,
                 (struct lite_subgraph){table, distinct_name(&names, scratch, name->len ? name : name_of("subgraph")),
                                        .is_entry = !i});
    }
    map_free(&names);
}

/* Out of range if there is no such subgraph. */
static size_t subgraph_of(struct lite_reader *r, struct flat_table signature)
{
    const uint32_t index = (uint32_t)flat_int(&r->fb, signature, SIGNATURE_SUBGRAPH, 4, 0);
    if (index >= r->subgraphs.len)
        flat_fail(&r->fb, "damaged: a signature runs subgraph %u, and there are %zu", index, r->subgraphs.len);
    return index;
}

static void add_port(struct lite_reader *r, const struct lite_subgraph *s, uint32_t index, struct port_def port)
{
    const struct output_def *const tensor =
        index < s->tensor_count && s->tensors[index].name ? &s->tensors[index] : NULL;
    if (!tensor) {
        flat_fail(&r->fb, "damaged: an input or output is tensor %u, which nothing gives", index);
        return;
    }
    port.tensor = tensor->name;
    port.dtype = tensor->dtype;
    port.shape = tensor->shape;
    if (lite_afford(r, tensor->name->len + (port.signature ? port.signature->len : 0)))
        VEC_PUSH(&r->graph.ports, port);
}

static void add_signature(struct lite_reader *r, struct flat_table signature)
{
    const size_t index = subgraph_of(r, signature);
    const struct name *const name = lite_text(r, signature, SIGNATURE_KEY);
    for (unsigned field = SIGNATURE_INPUTS; index < r->subgraphs.len && field <= SIGNATURE_OUTPUTS; field++) {
        const struct flat_vector ports = flat_list(&r->fb, signature, field, 4);
        for (size_t i = 0; i < ports.count && lite_afford(r, PORT_BYTES); i++) {
            const struct flat_table port = flat_table_at(&r->fb, ports, i);
            if (port.at)
                add_port(
                    r, &r->subgraphs.at[index], (uint32_t)flat_int(&r->fb, port, PORT_TENSOR, 4, 0),
                    (struct port_def){name, lite_text(r, port, PORT_KEY), .is_output = field == SIGNATURE_OUTPUTS});
        }
    }
}

static void add_plain_ports(struct lite_reader *r, const struct lite_subgraph *s)
{
    for (unsigned field = SUBGRAPH_INPUTS; field <= SUBGRAPH_OUTPUTS; field++) {
        const struct flat_vector ports = flat_list(&r->fb, s->table, field, 4);
        for (size_t i = 0; i < ports.count && lite_afford(r, PORT_BYTES); i++)
            add_port(r, s, (uint32_t)flat_int32_at(&r->fb, ports, i),
                     (struct port_def){.is_output = field == SUBGRAPH_OUTPUTS});
    }
}

static void read_model(struct lite_reader *r, struct flat_table model)
{
    struct lite_body top = {0};
    const struct flat_vector signatures = flat_list(&r->fb, model, MODEL_SIGNATURES, 4);
    const struct name *const description = lite_text(r, model, MODEL_DESCRIPTION);
    r->graph.version = name_format("TFLite%s%.80s", description->len ? ", " : "", description->text);
    r->codes = flat_list(&r->fb, model, MODEL_CODES, 4);
    r->buffers = flat_list(&r->fb, model, MODEL_BUFFERS, 4);
    lite_index_outside(r, model);
    list_subgraphs(r, flat_list(&r->fb, model, MODEL_SUBGRAPHS, 4), &top.scratch);
    for (size_t i = 0; i < signatures.count && lite_afford(r, PORT_BYTES); i++) {
        const size_t index = subgraph_of(r, flat_table_at(&r->fb, signatures, i));
        if (index < r->subgraphs.len)
            r->subgraphs.at[index].is_entry = true;
    }
    VEC_EACH (i, &r->subgraphs)
        if (r->subgraphs.at[i].is_entry)
            lite_add_entry(r, &r->subgraphs.at[i], &top);
    for (size_t i = 0; i < signatures.count && lite_afford(r, 0); i++)
        add_signature(r, flat_table_at(&r->fb, signatures, i));
    if (!r->graph.ports.len && r->subgraphs.len)
        add_plain_ports(r, r->subgraphs.at);
    VEC_EACH (i, &top.nodes)
        VEC_PUSH(&r->graph.nodes, top.nodes.at[i]);
    lite_body_free(&top);
    VEC_EACH (i, &r->subgraphs)
        if (!r->subgraphs.at[i].is_entry)
            lite_add_function(r, &r->subgraphs.at[i]);
}

/* The lists of inputs and outputs come first, so a file that is cut short may have nothing but their numbers. */
static bool has_substance(const struct graph_def *g)
{
    VEC_EACH (i, &g->nodes)
        if (g->nodes.at[i].output_count && g->nodes.at[i].outputs->dtype)
            return true;
    return false;
}

static bool read_file(struct source *source, graph_defs *out, struct error *err)
{
    struct lite_reader r = {.graph = {.dialect = DIALECT_TFLITE}};
    const struct flat_table model = flat_open(&r.fb, source);
    const int64_t version = flat_int(&r.fb, model, MODEL_VERSION, 4, 0);
    if (version == SCHEMA_VERSION)
        read_model(&r, model);
    else
        flat_fail(&r.fb, "its schema is of version %" PRId64 ", and only %d is read", version, SCHEMA_VERSION);
    const bool has_nodes = has_substance(&r.graph);
    if (has_nodes) {
        VEC_PUSH(out, r.graph);
    } else {
        flat_fail(&r.fb, "a TFLite model with no tensors");
        graph_def_free(&r.graph);
    }
    *err = r.fb.fault;
    flat_close(&r.fb);
    VEC_FREE(&r.subgraphs);
    map_free(&r.traits);
    map_free(&r.outside_buffers);
    return has_nodes;
}

const struct graph_format tflite_format = {.read_file = read_file};
