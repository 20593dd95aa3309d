/* Graphs in the protocol buffer text format. */
#include "format/graph_format.h"
#include "format/proto/text_format.h"
#include "format/tfgraph/graph_file.h"
#include "fuzz/fuzz.h"
#include "graph.pb-c.h"

static void read_text_format(struct bytes input, graph_defs *defs)
{
    struct buffer wire = {0};
    struct error err = {0};
    const bool is_wrapped = bytes_starts(input, "meta_");
    const bool parsed =
        text_format_parse(input, is_wrapped ? &pb__meta_graph__descriptor : &pb__graph__descriptor, &wire, &err);
    INSIST(parsed || err.text[0]);
    graphs_from_bytes(buffer_bytes(&wire), is_wrapped ? WRAPPER_META_GRAPH : WRAPPER_NONE, defs, &err);
    /* A single node may still be refused: protobuf-c cannot merge an empty value that is given twice. */
    INSIST(!strstr(err.text, "the graph is malformed"));
    buffer_free(&wire);
}

static void run(struct bytes input)
{
    graph_defs defs = {0};
    read_text_format(input, &defs);
    question_graphs(&defs);
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    enum { PART_BYTES = 2000 };
    static const char *const others[] = {
        "meta_info_def { tags: 'serve' stripped_op_list { op { name: 'X' output_arg { name: 'o' number_attr: 'N' type: "
        "DT_INT32 } attr { name: 'N' default_value { i: 2 } } } } } graph_def { node { name: 'a' op: "
        "'PartitionedCall' input: ['b:1', '^b'] attr { key: 'f' value { func { name: 'f' } } } } node { name: 'b' op: "
        "'X' } library { function { signature { name: 'f' input_arg { name: 'x' type: DT_FLOAT } output_arg { name: "
        "'y' } } node_def { name: 'i' op: 'Identity' input: 'x' } ret { key: 'y' value: 'i:output:0' } } } } "
        "signature_def { key: 's' value { inputs { key: 'k' value { name: 'b:0' } } } }",
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        seed_add(out, bytes_of(others[i]));
    while (strcasestr(path, ".pbtxt") && content.len) {
        const struct bytes later = bytes_from(content, MIN(content.len, PART_BYTES));
        const uint8_t *const next = memmem(later.data, later.len, "\nnode", strlen("\nnode"));
        const size_t len = next ? (size_t)(next - content.data) : content.len;
        seed_add(out, bytes_at(content.data, len));
        content = bytes_from(content, len);
    }
}

const struct target graph_text_target = {"graph_text", run, sow};
