/* Reading graphs, linking them, and searching them. */
#include "format/formats.h"
#include "format/tfgraph/graph_file.h"
#include "graph/attr_text.h"
#include "graph/example_spec.h"
#include "graph/node_query.h"
#include "load/fetch/graph_reader.h"
#include "support/files.h"
#include "support/test.h"

#include <math.h>

static struct error err;
static graph_set set;
static struct buffer text;

static const struct graph *open_file(const char *path)
{
    graph_set_free(&set);
    err = (struct error){0};
    const struct graph_source source = {.origin = ORIGIN_GRAPH_FILE,
                                        .ref = {.path = name_of(path), .format = {FORMAT_GRAPH_DEF}}};
    return graph_set_read(&set, &source, &err) ? set.at[0] : NULL;
}

static const struct graph *parse(const char *source)
{
    file_write("graph.pbtxt", bytes_of(source));
    return open_file("graph.pbtxt");
}

static const struct graph *sample(const char *relative)
{
    const struct graph *const g = open_file(project_file(relative));
    assert_string_equal(err.text, "");
    return g;
}

/* The hits, each followed by a space, with tensors' types if asked. */
static const char *search(const struct graph *g, const char *query, bool typed)
{
    assert_that(g, "%s", err.text);
    struct node_query *const q = node_query_parse(bytes_of(query), &err);
    struct node_search s = {.body = g->bodies, .end = g->bodies + g->body_count};
    assert_that(q, "%s", err.text);
    assert_true(node_search_continue(&s, q, (double)INFINITY));
    buffer_truncate(&text, 0);
    VEC_EACH (i, &s.hits) {
        item_name(&text, s.hits.at[i]);
        buffer_putc(&text, ' ');
        if (typed) {
            type_describe(&text, item_type(s.hits.at[i]), "?");
            buffer_puts(&text, "; ");
        }
    }
    VEC_FREE(&s.hits);
    node_query_free(q);
    return buffer_text(&text);
}

#define TYPE(key, type) "attr { key: '" key "' value { type: " type " } } "
#define INT(key, value) "attr { key: '" key "' value { i: " value " } } "
#define PLACEHOLDER(name) "node { name: '" name "' op: 'Placeholder' " TYPE("dtype", "DT_FLOAT") "}\n"

TEST(outputs_follow_the_op_table)
{
    const struct graph *const g = parse(
        PLACEHOLDER("x") //
        "node { name: 'halves' op: 'Split' input: ['x', 'x'] " TYPE("T", "DT_HALF") INT(
            "num_split", "2") "}"
                              "node { name: 'top' op: 'TopKV2' input: ['x', 'x'] " TYPE(
                                  "T", "DT_FLOAT") "}"
                                                   "node { name: 'best' op: 'ArgMax' input: ['x', 'x'] " TYPE(
                                                       "T", "DT_FLOAT") "}"
                                                                        "node { name: 'init' op: 'NoOp' input: '^x' }");
    assert_string_equal(search(g, "is=tensor !^x", true),
                        "best:0 int64 ?; halves:0 float16 ?; halves:1 float16 ?; top:0 float32 ?; top:1 int32 ?; ");
    assert_string_equal(search(g, "init", false), "init ");
}

TEST(an_unknown_op_has_the_outputs_that_edges_prove)
{
    const struct graph *const g = parse("node { name: 'a' op: 'Homemade' } node { name: 'b' op: 'NoOp' input: 'a:2' }");
    assert_string_equal(search(g, "is=tensor", true), "a:0 ?; a:1 ?; a:2 ?; ");
}

TEST(an_empty_shape_is_unknown_in_old_graphs)
{
#define SHAPED \
    "node { name: 'x' op: 'Placeholder' " TYPE("dtype", "DT_INT32") "attr { key: 'shape' value { shape {} } } }"
    assert_string_equal(search(parse(SHAPED "versions { producer: 21 }"), "is=tensor", true), "x:0 int32 ?; ");
    assert_string_equal(search(parse(SHAPED "versions { producer: 22 }"), "is=tensor", true), "x:0 int32 []; ");
}

TEST(named_outputs_in_functions_resolve_to_flat_indices)
{
    const struct graph *const g = parse(
        "node { name: 'call' op: 'f' } library { function {"
        "  signature { name: 'f' input_arg { name: 'x' type: DT_FLOAT } output_arg { name: 'out' type: DT_INT32 } }"
        "  node_def { name: 'top' op: 'TopKV2' input: ['x', 'x'] " TYPE(
            "T", "DT_FLOAT") "}"
                             "  ret { key: 'out' value: 'top:indices:0' } } }");
    assert_int_equal(g->body_count, 2);
    assert_int_equal(g->bodies[1].results[0].tensor->index, 1);
    assert_int_equal(g->bodies[1].callers.len, 1);
    assert_string_equal(search(g, "call is=tensor", true), "call:0 int32 ?; ");
}

TEST(cycles_and_dangling_inputs_are_kept)
{
    const struct graph *const g = parse("node { name: 'a' op: 'Identity' input: 'b' }"
                                        "node { name: 'b' op: 'Identity' input: ['a', 'gone'] }");
    const struct node *const b = body_find(g->bodies, bytes_of("b")).node;
    assert_non_null(b->inputs[0].tensor);
    assert_null(b->inputs[1].from);
    assert_non_null(tensor_origin(b->outputs));
}

TEST(a_slip_in_text_is_placed)
{
    assert_null(parse(PLACEHOLDER("x") "node { name: 'y' op: = 'Relu' }\n"));
    assert_contains(err.text, "graph.pbtxt: line 2, column 22");
}

TEST(text_that_is_cut_gives_its_whole_nodes)
{
    static const char *const endings[] = {"node { name: 'y' op: 'Relu' ", "node { name: 'y", "node { name: 'y' o",
                                          "no"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char *const source = xformat("%s%s", PLACEHOLDER("x"), endings[i]);
        assert_string_equal(search(parse(source), ".", false), "x x:0 ");
        assert_contains(err.text, "line 2");
        free(source);
    }
}

TEST(a_byte_order_mark_and_crlf_change_nothing)
{
    assert_string_equal(
        search(parse("\xEF\xBB\xBFnode <\r\n name: 'a' \"b\",\r\n op: 'NoOp' # why\r\n>\r\n"), ".", false), "ab ");
    assert_string_equal(err.text, "");
}

TEST(deep_nesting_is_refused)
{
    struct buffer deep = {0};
    buffer_puts(&deep, "node { name: 'a' op: 'If' ");
    buffer_repeat(&deep, "attr { key: 'k' value { func { ", 20000);
    parse(buffer_text(&deep));
    assert_contains(err.text, "nest");
    buffer_free(&deep);
}

TEST(a_graph_cut_anywhere_gives_its_whole_nodes)
{
    struct buffer whole = {0};
    size_t before = 0;
    file_read(project_file("tests/data/made/frozen/classifier.pb"), &whole);
    for (size_t len = 1; len <= whole.len; len++) {
        graph_defs defs = {0};
        graphs_from_bytes(bytes_at(whole.at, len), WRAPPER_NONE, &defs, &(struct error){0});
        const size_t nodes = defs.len ? defs.at[0].nodes.len : 0;
        assert_that(nodes == before || nodes == before + 1, "%zu nodes after %zu at byte %zu", nodes, before, len);
        before = nodes;
        VEC_EACH (i, &defs)
            graph_def_free(&defs.at[i]);
        VEC_FREE(&defs);
    }
    assert_int_equal(before, sample("tests/data/made/frozen/classifier.pb")->node_count);
    buffer_free(&whole);
}

TEST(terms_combine_and_negate)
{
    const struct graph *const g = sample("tests/data/made/tf1-classifier/model.ckpt-300.meta");
    assert_string_equal(search(g, "classifier kernel !optimization is=variable", true),
                        "model/classifier/dense/kernel float32 [8,4]; ");
    assert_string_equal(search(g, "op=TopK dtype=int", false), "model/top2:1 ");
    assert_null(node_query_parse(bytes_of("is=blue"), &err));
    assert_null(node_query_parse(bytes_of("kern("), &err));
}

TEST(likely_outputs_leave_out_the_optimizer)
{
    const struct graph *const g = sample("tests/data/made/tf1-classifier/graph.pbtxt");
    assert_string_equal(search(g, "is=output is=tensor", false), "Mean:0 model/top2:0 model/top2:1 xent:0 ");
}

TEST(a_keras_3_export_counts_each_weight_once)
{
    assert_int_equal(sample("tests/data/made/tf2-savedmodel/saved_model.pb")->parameters, 8 * 32 + 32 + 32 * 4 + 4);
}

TEST(an_input_that_is_parsed_lists_its_features)
{
    const struct graph *const g = sample("tests/data/made/tf1-savedmodel/saved_model.pb");
    struct example_spec spec = example_spec_of(g, body_find(g->bodies, bytes_of("tf_example:0")).tensor, &(size_t){0});
    assert_string_equal(spec.message, "tf.Example");
    assert_int_equal(spec.features.len, 2);
    assert_true(bytes_is(spec.features.at[0].key, "pixels"));
    assert_int_equal(spec.features.at[0].shape.sizes[0], 8);
    assert_string_equal(spec.features.at[1].layout, "sparse");
    VEC_FREE(&spec.features);
}
