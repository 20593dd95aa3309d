/* Inlining calls, and gathering ops into layers. */
#include "format/formats.h"
#include "graph/inline.h"
#include "graph/layers/layers.h"
#include "load/fetch/graph_reader.h"
#include "support/files.h"
#include "support/random.h"
#include "support/test.h"

#include <inttypes.h>
#include <stdio.h>

static struct buffer source, text;
static graph_set set;
static struct layers *layers;

/* `inputs` are separated by spaces. */
static void op(const char *name, const char *type, const char *inputs, const char *attrs)
{
    buffer_printf(&source, "node { name: '%s' op: '%s' attr { key: 'T' value { type: DT_FLOAT } } %s", name, type,
                  attrs);
    for (struct bytes rest = bytes_of(inputs), input; (input = bytes_cut(&rest, ' ')).len;)
        buffer_printf(&source, " input: '%.*s'", (int)input.len, input.data);
    buffer_puts(&source, "}\n");
}

#define FLOAT "attr { key: 'dtype' value { type: DT_FLOAT } } "
#define DIM(size) "dim { size: " #size " } "
#define SHAPE(dims) FLOAT "attr { key: 'shape' value { shape { " dims "} } } "
#define WEIGHT(dims) FLOAT "attr { key: 'value' value { tensor { dtype: DT_FLOAT tensor_shape { " dims "} } } } "
#define CALLS(function) \
    "attr { key: 'f' value { func { name: '" function "' } } } attr { key: 'Tout' value { list { type: DT_FLOAT } } }"

static const struct graph *open_graph(const char *path)
{
    struct error err = {0};
    const struct graph_source from = {.origin = ORIGIN_GRAPH_FILE,
                                      .ref = {.path = name_of(path), .format = {FORMAT_GRAPH_DEF}}};
    if (layers)
        layers_free(layers);
    graph_set_free(&set);
    assert_that(graph_set_read(&set, &from, &err), "%s", err.text);
    layers = layers_find(set.at[0], graph_main_signature(set.at[0]));
    return set.at[0];
}

static const struct graph *open_source(void)
{
    file_write("graph.pbtxt", buffer_bytes(&source));
    buffer_free(&source);
    return open_graph("graph.pbtxt");
}

/* name:type(settings)<inputs for each layer. */
static const char *listed(void)
{
    buffer_truncate(&text, 0);
    VEC_EACH (i, &layers->each) {
        const struct layer *const l = &layers->each.at[i];
        buffer_printf(&text, "%s%s:%s", i ? " " : "", l->name->text, l->type->text);
        if (l->details)
            buffer_printf(&text, "(%s)", l->details->text);
        for (size_t j = 0; j < l->input_count; j++)
            buffer_printf(&text, "<%" PRIu32, l->inputs[j]);
    }
    return buffer_text(&text);
}

TEST(with_no_scopes_a_bias_and_an_activation_finish_a_layer)
{
    op("x", "Placeholder", "", SHAPE(DIM(-1) DIM(8)));
    op("keep_prob", "Placeholder", "", FLOAT);
    op("w", "Const", "", WEIGHT(DIM(8) DIM(8)));
    op("b", "Const", "", WEIGHT(DIM(8)));
    op("first", "MatMul", "x w", "");
    op("biased", "Add", "first b", "");
    op("active", "Relu", "biased", "");
    op("again", "MatMul", "active w", "");
    op("scaled", "Mul", "again keep_prob", "");
    op("skip", "Add", "x scaled", "");
    op("out", "Identity", "skip", "");
    open_source();
    assert_string_equal(listed(), "x:Input first:Dense(relu)<0 again:Dense<1 skip:Add<2<0");
    assert_true(layers->each.at[1].parameters == 72 && layers->each.at[2].parameters == 0);
    assert_true(layers->parameters == 72 && layers->multiply_adds == 128 && !layers->sums_are_partial);
    assert_true(layers->each.at[3].is_output && name_is(layers->each.at[3].output->node->name, "out"));
}

TEST(a_scope_is_a_layer_with_the_arithmetic_of_its_weights)
{
    op("x", "Placeholder", "", SHAPE(DIM(-1) DIM(9) DIM(9) DIM(3)));
    op("kernel", "Const", "", WEIGHT(DIM(3) DIM(3) DIM(3) DIM(4)));
    op("net/conv/Conv2D", "Conv2D", "x kernel",
       "attr { key: 'strides' value { list { i: [1, 2, 2, 1] } } } attr { key: 'padding' value { s: 'VALID' } }");
    op("variance", "Const", "", WEIGHT(DIM(4)));
    op("net/norm/batchnorm/Rsqrt", "Rsqrt", "variance", "");
    op("net/norm/batchnorm/mul", "Mul", "net/conv/Conv2D net/norm/batchnorm/Rsqrt", "");
    op("net/act/Sigmoid", "Sigmoid", "net/norm/batchnorm/mul", "");
    op("net/act/mul", "Mul", "net/norm/batchnorm/mul net/act/Sigmoid", "");
    op("gradients/net/act/mul_grad/Mul", "Mul", "net/act/mul x", "");
    op("seen", "HistogramSummary", "x net/act/mul", "");
    open_source();
    assert_string_equal(listed(), "x:Input net/conv:Conv(3x3 /2)<0 net/norm:BatchNorm<1 net/act:Swish<2");
    assert_int_equal(layers->shared_prefix, 4);
    assert_int_equal(layers->multiply_adds, 4 * 4 * 4 * 27);
    assert_int_equal(layers->each.at[2].parameters, 4);
}

TEST(a_size_that_is_not_the_batch_leaves_the_cost_unknown)
{
    op("x", "Placeholder", "", SHAPE(DIM(1) DIM(-1) DIM(8)));
    op("w", "Const", "", WEIGHT(DIM(8) DIM(2)));
    op("y", "BatchMatMulV2", "x w", "");
    open_source();
    assert_true(layers->each.at[1].multiply_adds == UNKNOWN_COUNT && layers->sums_are_partial);
}

static void function(const char *name, const char *callee)
{
    buffer_printf(
        &source,
        "library { function { signature { name: '%s' input_arg { name: 'a' type: DT_FLOAT } output_arg { name: "
        "'r' type: DT_FLOAT } } ret { key: 'r' value: '%s' }",
        name, callee ? "two:output:0" : "Tanh:y:0");
    if (callee)
        buffer_printf(&source,
                      "node_def { name: 'one' op: 'PartitionedCall' input: 'a' " CALLS(
                          "%s") "}"
                                "node_def { name: 'two' op: 'PartitionedCall' input: 'one:output:0' " CALLS("%s") "}",
                      callee, callee);
    else
        buffer_puts(&source,
                    "node_def { name: 'Tanh' op: 'Tanh' input: 'a' attr { key: 'T' value { type: DT_FLOAT } } }");
    buffer_puts(&source, "} }\n");
}

TEST(each_call_gets_its_own_copy_under_its_scope)
{
    op("x", "Placeholder", "", SHAPE(DIM(2)));
    op("block/PartitionedCall", "PartitionedCall", "x", CALLS("outer"));
    function("outer", "inner");
    function("inner", NULL);
    const struct graph *const g = open_source();
    assert_string_equal(listed(), "x:Input block/one:Tanh<0 block/two:Tanh<1");
    assert_true(layers->each.at[2].is_output && layers->each.at[2].shape.rank == 1);
    assert_ptr_equal(layers->each.at[2].ops[0]->origin->body, map_get(&g->bodies_by_name, map_key(name_of("inner"))));
}

TEST(a_function_that_calls_itself_stays_a_call)
{
    op("x", "Placeholder", "", SHAPE(DIM(2)));
    op("y", "PartitionedCall", "x", CALLS("endless"));
    function("endless", "endless");
    open_source();
    assert_string_equal(listed(), "x:Input y:PartitionedCall<0");
}

TEST(a_saved_model_opens_on_its_signature_with_each_weight_once)
{
    const struct graph *const g = open_graph(project_file("tests/data/made/tf2-savedmodel/saved_model.pb"));
    assert_true(layers->flat->node_count < g->node_count && layers->each.at[0].is_input);
    assert_true(layers->parameters > 0 && layers->parameters <= g->parameters);
    VEC_EACH (i, &layers->each)
        for (size_t j = 0; j < layers->each.at[i].weight_count; j++)
            assert_non_null(layers->each.at[i].weights[j]->checkpoint_key);
}

/* Scopes that are entered and left at random would need each other, if each were one layer. */
TEST(whatever_the_scopes_every_edge_is_within_a_layer_or_an_input_of_a_later_one)
{
    enum { NODES = 40 };
    static const char *const scopes[] = {"", "a/", "b/", "a/batchnorm/", "c/d/", "c/"};
    static const char *const types[] = {"Add", "Add", "Relu", "MatMul", "Identity", "Mul"};
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct random r = {seed};
        char names[NODES][32] = {"x"};
        op("x", "Placeholder", "", SHAPE(DIM(2) DIM(2)));
        for (size_t i = 1; i < NODES; i++) {
            const char *const type = RANDOM_PICK(&r, types);
            char inputs[2 * sizeof names[0]];
            snprintf(names[i], sizeof names[i], "%sn%zu", RANDOM_PICK(&r, scopes), i);
            snprintf(inputs, sizeof inputs, "%.31s %.31s", names[i - 1 - random_below(&r, MIN(i, 3))],
                     strchr("RI", type[0]) ? "" : names[random_below(&r, i)]);
            op(names[i], type, inputs, "");
        }
        const struct graph *const g = open_source();
        size_t layer_of[NODES];
        size_t placed = 0;
        VEC_EACH (i, &layers->each) {
            const struct layer *const l = &layers->each.at[i];
            for (size_t j = 0; j < l->op_count; j++, placed++)
                layer_of[l->ops[j] - g->bodies[0].nodes] = i;
        }
        assert_int_equal(placed, NODES);
        for (const struct node *n = g->bodies[0].nodes; n < g->bodies[0].nodes + NODES; n++) {
            for (size_t slot = 0; slot < n->input_count; slot++) {
                const size_t from = layer_of[n->inputs[slot].from - g->bodies[0].nodes];
                const size_t to = layer_of[n - g->bodies[0].nodes];
                bool is_drawn = from == to;
                for (size_t j = 0; j < layers->each.at[to].input_count; j++)
                    is_drawn = is_drawn || layers->each.at[to].inputs[j] == from;
                assert_that(is_drawn && from <= to, "seed %" PRIu64 ": %s", seed, n->name->text);
            }
        }
    }
}
