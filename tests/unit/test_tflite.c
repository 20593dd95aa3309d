#include "format/tflite/tflite.h"
#include "graph/graph.h"
#include "support/files.h"
#include "support/flatbuffers.h"
#include "support/test.h"

/* NULL if nothing is readable. */
static struct graph *graph_from(struct bytes file, struct error *err)
{
    struct source source;
    graph_defs defs = {0};
    *err = (struct error){0};
    source_open_memory(&source, file);
    struct graph *const g = tflite_format.read_file(&source, &defs, err) ? graph_link(defs.at) : NULL;
    source_close(&source);
    VEC_FREE(&defs);
    return g;
}

static struct graph *graph_written(const char *text, struct error *err)
{
    struct buffer file = flatbuffer_from(text);
    struct graph *const g = graph_from(buffer_bytes(&file), err);
    buffer_free(&file);
    return g;
}

static const struct node *op_named(const struct graph *g, const char *name)
{
    const struct node *const n = map_get(&g->bodies->nodes_by_name, map_key(name_of(name)));
    assert_that(n, "there is no op %s", name);
    return n;
}

/* The file's last few bytes are padding, or the ends of strings. */
TEST(a_file_cut_anywhere_says_so)
{
    enum { PADDING = 8 };
    static const char *const paths[] = {"tests/data/models/tflite/int8.tflite",
                                        "tests/data/models/tflite/signatures.tflite"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct buffer file = {0};
        struct error err;
        file_read(project_file(paths[i]), &file);
        graph_free(graph_from(buffer_bytes(&file), &err));
        assert_string_equal(err.text, "");
        /* The second ends in metadata that nothing refers to. */
        for (size_t len = 0; len < file.len - (i ? 256 : PADDING); len += 3) {
            struct graph *const g = graph_from(bytes_at(file.at, len), &err);
            assert_that(strstr(err.text, "cut short"), "%s at %zu: %s", paths[i], len, err.text);
            if (g)
                graph_free(g);
        }
        buffer_free(&file);
    }
}

TEST(a_number_that_leads_nowhere_is_named_and_the_rest_is_kept)
{
    static const struct {
        const char *tensor, *op, *model, *complaint;
    } cases[] = {
        {"", "1=[i9]", "", "refers to tensor 9 of a subgraph that has 3"},
        {"", "1=[i-2]", "", "refers to tensor -2"},
        {"", "0=i1", "", "an op is of kind 1, and the file lists 1"},
        {"", "3=b93 4={0=i4}", "", "an op runs subgraph 4, and there are 1"},
        {"2=i7", "", "", "a tensor is in buffer 7, and there are 2"},
        {"2=i1", "", "", "cut short or damaged"},
        {"4={2=[f1 f2 f3] 3=[l0 l0]}", "", "", "3 scales and 2 zero points"},
        {"0=i0", "", "", "the offset at offset"},
        {"0=i0x7fffffff", "", "", "cut short or damaged"},
        {"", "", "7=[{4=i3}]", "a signature runs subgraph 3"},
        {"", "", "7=[{0=[{1=i5}]}]", "is tensor 5, which nothing gives"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        char *const text =
            xformat("{0=i3 1=[{}] 2=[{0=[{3=\"x\"} {3=\"y\"} {%s}] 1=[i0] 2=[i1] 3=[{1=[i0] 2=[i1] %s}]}]"
                    " 4=[{} {1=l-8 2=l16}] %s}",
                    cases[i].tensor, cases[i].op, cases[i].model);
        struct graph *const g = graph_written(text, &err);
        assert_contains(err.text, cases[i].complaint);
        assert_int_equal(op_named(g, "y")->output_count, 1);
        graph_free(g);
        free(text);
    }
}

TEST(another_version_of_the_schema_is_refused)
{
    struct error err;
    assert_null(graph_written("{0=i2 2=[{0=[{}] 1=[i0]}]}", &err));
    assert_contains(err.text, "version 2");
}

TEST(ops_are_named_by_either_number_or_by_their_own_name)
{
    struct error err;
    struct graph *const g =
        graph_written("{0=i3 1=[{0=b3} {0=b127 3=i150} {0=b32 1=\"FlexErf\"} {0=b32 1=\"WHILE\"} {0=b127 3=i9999}]"
                      " 2=[{0=[{3=\"a\"} {3=\"b\"} {3=\"c\"} {3=\"d\"} {3=\"e\"}]"
                      " 3=[{2=[i0]} {0=i1 2=[i1]} {0=i2 2=[i2]} {0=i3 2=[i3]} {0=i4 2=[i4]}]}]}",
                      &err);
    assert_string_equal(err.text, "");
    assert_string_equal(op_named(g, "a")->op->text, "CONV_2D");
    assert_string_equal(op_named(g, "b")->op->text, "GELU");
    assert_string_equal(op_named(g, "c")->op->text, "FlexErf");
    assert_false(node_has(op_named(g, "d"), OP_LOOPS));
    assert_true(op_named(g, "d")->def->counts->multiply_adds == UNKNOWN_COUNT);
    assert_string_equal(op_named(g, "e")->op->text, "BUILTIN_9999");
    graph_free(g);
}

TEST(tensors_with_no_name_or_the_same_name_get_their_own)
{
    struct error err;
    struct graph *const g = graph_written("{0=i3 1=[{}] 2=[{0=[{} {3=\"t\"} {3=\"t\"} {} {5=b1}] 1=[i0] 2=[i3]"
                                          " 3=[{1=[i2 i-1 i4 i-1] 2=[i3]} {1=[i0] 2=[i1]} {1=[i1] 2=[i2]}]}]}",
                                          &err);
    const struct node *const last = op_named(g, "ADD_0");
    assert_string_equal(err.text, "");
    assert_string_equal(g->ports.at[0].def.tensor->text, "tensor_0");
    assert_ptr_equal(g->ports.at[1].item.node, last);
    assert_int_equal(last->input_count, 3);
    assert_string_equal(node_input(last, 0)->name->text, "t#2");
    assert_null(node_input(last, 1));
    assert_string_equal(node_input(last, 2)->node->op->text, "State");
    graph_free(g);
}
