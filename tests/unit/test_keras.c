#include "format/keras/keras.h"
#include "graph/layers/layers.h"
#include "support/files.h"
#include "support/keras_cases.h"
#include "support/test.h"

#include <inttypes.h>

static struct graph *graph_from(struct bytes json)
{
    graph_defs defs = {0};
    struct error err = {0};
    assert_true(keras_read_json(json, &defs, &err));
    assert_string_equal(err.text, "");
    struct graph *const g = graph_link(defs.at);
    VEC_FREE(&defs);
    return g;
}

static const struct node *layer_named(const struct graph *g, const char *name)
{
    const struct node *const n = body_find(g->bodies, bytes_of(name)).node;
    assert_that(n, "there is no layer %s", name);
    return n;
}

/* As the table of cases has them. */
static void put_facts(struct buffer *out, const struct node *n)
{
    for (size_t i = 0; i < n->output_count; i++) {
        buffer_repeat(out, ";", i > 0);
        shape_format(out, n->outputs[i].shape, "?");
    }
    buffer_printf(out, " %" PRId64 " %" PRId64, (int64_t)n->def->counts->parameters,
                  (int64_t)n->def->counts->trainable);
}

/* Returns the layer's multiply-adds. */
static uint64_t check_case(struct keras_case *c)
{
    struct graph *const g = graph_from(buffer_bytes(&c->model));
    struct buffer got = {0};
    put_facts(&got, layer_named(g, "it"));
    const struct bytes wanted = bytes_at(c->shapes.data, c->shapes.len + c->parameters.len + c->trainable.len + 2);
    assert_that(bytes_equal(buffer_bytes(&got), wanted), "%.*s gave %s", (int)c->line.len, c->line.data, got.at);
    const uint64_t multiply_adds = layer_named(g, "it")->def->counts->multiply_adds;
    buffer_free(&got);
    buffer_free(&c->model);
    graph_free(g);
    return multiply_adds;
}

TEST(layers_have_the_shapes_and_parameters_that_keras_gives_them)
{
    struct buffer table = {0};
    size_t count = 0;
    file_read(project_file("tests/data/models/keras/layers.txt"), &table);
    struct bytes rest = buffer_bytes(&table);
    for (struct keras_case c; keras_case_next(&rest, &c); count++)
        check_case(&c);
    assert_true(count > 100);
    buffer_free(&table);
}

TEST(multiply_adds_are_for_one_sample_and_what_cannot_be_told_is_unknown)
{
    static const struct {
        const char *line;
        int64_t multiply_adds; /* -1 for unknown, as in the lines */
    } cases[] = {
        {"Dense [?,5,6] [?,5,3] 21 21 {\"units\":3}", INT64_C(5) * 6 * 3},
        {"Dense [4,6] [4,3] 21 21 {\"units\":3}", INT64_C(4) * 6 * 3},
        {"Dense [?,?,6] [?,?,3] 21 21 {\"units\":3}", -1},
        {"Dense [?,?] [?,3] -1 -1 {\"units\":3}", -1},
        {"Dense [?,6] [?,3] -1 -1 {\"units\":3,\"lora_rank\":2}", 18},
        {"Dense [?,6] [?,3] -1 -1 {\"units\":3,\"dtype\":\"int8_from_float32\"}", 18},
        {"Conv2D [?,6,7,9] [?,4,5,7] 220 220 {\"filters\":4,\"kernel_size\":3,\"data_format\":\"channels_first\"}",
         INT64_C(35) * 216},
        {"Conv2D [?,2,2,1] ? 104 104 {\"filters\":4,\"kernel_size\":5}", -1},
        {"Conv2DTranspose [?,4,4,2] [?,9,9,3] 57 57 {\"filters\":3,\"kernel_size\":3,\"strides\":2}", INT64_C(16) * 54},
        {"SeparableConv1D [?,5,2] [?,3,4] 18 18 {\"filters\":4,\"kernel_size\":3,\"depth_multiplier\":1}",
         INT64_C(3) * (6 + 8)},
        {"LSTM [?,7,6] [?,5] 240 240 {\"units\":5}", INT64_C(7) * 220},
        {"RNN [?,7,6] ? -1 -1 {\"cell\":{\"class_name\":\"MyCell\",\"config\":{\"units\":5}}}", -1},
        {"MultiHeadAttention [?,7,6];[?,9,5] [?,7,6];[?,2,7,9] 206 206 {\"num_heads\":2,\"key_dim\":4}",
         7 * 48 + 2 * 9 * 40 + 7 * 48 + 2 * 7 * 9 * 8},
        {"TimeDistributed [?,7,2,3] [?,7,4] 28 28 {\"layer\":{\"config\":{\"layers\":[{\"class_name\":\"Flatten\","
         "\"name\":\"a\"},{\"class_name\":\"Dense\",\"name\":\"b\",\"config\":{\"units\":4}}]}}}",
         INT64_C(7) * 24},
        {"Lambda [?,6] [?,2] 0 0 {\"function\":\"f\",\"output_shape\":[2]}", 0},
        {"Lambda [?,6] ? 0 0 {\"function\":\"f\"}", 0},
        {"TFOpLambda [?,6,1];[?,1,4] [?,6,4] 0 0 {\"function\":\"math.multiply\"}", 0},
        {"TFOpLambda [?,6] ? 0 0 {\"function\":\"linalg.matmul\"}", -1},
        {"Attention [?,6,4] ? -1 -1 {\"units\":4}", -1},
        {"Block [?,6] ? -1 -1 {\"layers\":[2,2]}", -1},
        {"Dense [?,9223372036854775807] [?,9] -1 -1 {\"units\":9}", -1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct bytes line = bytes_of(cases[i].line);
        struct keras_case c;
        assert_true(keras_case_next(&line, &c));
        const int64_t got = (int64_t)check_case(&c);
        assert_that(got == cases[i].multiply_adds, "%s has %" PRId64, cases[i].line, got);
    }
}

static struct graph *saved_graph(const char *name)
{
    struct buffer json = {0};
    char *const path = xformat("tests/data/models/keras/%s.json", name);
    file_read(project_file(path), &json);
    struct graph *const g = graph_from(buffer_bytes(&json));
    buffer_free(&json);
    free(path);
    return g;
}

static void assert_facts(const struct node *n, const char *wanted)
{
    struct buffer got = {0};
    put_facts(&got, n);
    assert_string_equal(got.at, wanted);
    buffer_free(&got);
}

/* The two versions number the calls of a nested model differently. */
TEST(shared_layers_and_models_have_a_node_for_each_call_and_count_once)
{
    static const char *const versions[] = {"shared-2", "shared-3"};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        struct graph *const g = saved_graph(versions[i]);
        struct layers *const l = layers_find(g, NULL);
        const struct node *const join =
            node_input(node_input(node_input(node_input(layer_named(g, "sq"), 0)->node, 0)->node, 0)->node, 0)->node;
        assert_string_equal(join->op->text, "Concatenate");
        assert_ptr_equal(node_input(join, 1), &layer_named(g, "tower")->outputs[1]);
        assert_ptr_equal(node_input(join, 2), &layer_named(g, "tower#2")->outputs[0]);
        assert_facts(layer_named(g, "tower#2"), "[?,3];[?,4] 0 0");
        assert_facts(VEC_LAST(&g->ports).item.node, "[?,5,8] 0 0");
        assert_int_equal(g->parameters, 183);
        assert_int_equal(l->parameters, 183);
        assert_int_equal(l->multiply_adds, 600);
        assert_false(l->sums_are_partial);
        layers_free(l);
        graph_free(g);
    }
}

TEST(a_frozen_base_takes_the_size_that_it_is_called_with)
{
    struct graph *const g = saved_graph("frozen-base-3");
    assert_facts(layer_named(g, "base"), "[?,30,30,4] 0 0");
    assert_int_equal(g->parameters, 7330);
    assert_int_equal(g->trainable_parameters, 7202);
    graph_free(g);
}

TEST(keywords_and_initial_states_are_told_from_inputs)
{
    struct graph *const g = saved_graph("attention-2");
    assert_int_equal(g->parameters, 963);
    assert_false(g->has_uncounted_layers);
    graph_free(g);
}

TEST(a_class_of_the_users_own_has_only_the_shape_that_the_file_states)
{
    struct graph *const g = graph_from(bytes_of(
        "{\"config\":{\"layers\":["
        "{\"module\":null,\"class_name\":\"Dense\",\"config\":{\"name\":\"mine\",\"units\":9,\"batch_input_shape\":["
        "null,2]}},"
        "{\"module\":\"keras.layers\",\"class_name\":\"Dense\",\"build_config\":{\"input_shape\":[null,3]},"
        "\"config\":{\"name\":\"theirs\",\"units\":2,\"dtype\":{\"config\":{\"name\":\"mixed_float16\"}}}}]}}"));
    struct layers *const l = layers_find(g, NULL);
    assert_facts(layer_named(g, "mine"), "[?,3] -1 -1");
    assert_facts(layer_named(g, "theirs"), "[?,2] 8 8");
    assert_int_equal(layer_named(g, "theirs")->outputs->dtype, DTYPE_FLOAT16);
    assert_true(g->has_uncounted_layers);
    assert_int_equal(l->each.len, 2);
    assert_true(l->sums_are_partial);
    layers_free(l);
    graph_free(g);
}
