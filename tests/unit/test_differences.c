/* Comparing graphs, lists of weights, and tensors. */
#include "graph/attr_text.h"
#include "support/compared.h"
#include "support/random.h"
#include "support/test.h"

#include <math.h>

#define NODE(name, op, rest) "node { name: '" name "' op: '" op "' " rest " } "
#define ATTR(key, value) "attr { key: '" key "' value { " value " } } "
#define INPUT(name) NODE(name, "Placeholder", ATTR("dtype", "type: DT_FLOAT"))
#define VECTOR(name, type, size, values) \
    NODE(name, "Const", ATTR("value", "tensor { dtype: " type " tensor_shape { dim { size: " size " } } " values " }"))
#define SCALE(scope, from, weights)                                 \
    VECTOR(scope "/w", "DT_FLOAT", "2", "float_val: [" weights "]") \
    NODE(scope "/mul", "Mul", "input: ['" from "', '" scope "/w']") \
    NODE(scope "/relu", "Relu", "input: '" scope "/mul'")

static struct differences found;
static struct buffer text;

/* The causes, each followed by a semicolon. */
static const char *listed(void)
{
    buffer_truncate(&text, 0);
    for (const struct difference *d = found.list.at; found.causes && d < found.list.at + found.causes; d++) {
        buffer_printf(&text, "%s %.*s", change_name(d->change), (int)d->name.len, d->name.data);
        if (d->field)
            buffer_printf(&text, ".%s", d->field->text);
        for (enum side side = SIDE_A; d->change > CHANGE_REMOVED && side < SIDES; side++) {
            buffer_putc(&text, side == SIDE_A ? ' ' : '>');
            if (d->was[side])
                attr_describe(&text, d->was[side]);
        }
        buffer_putc(&text, ';');
    }
    return buffer_text(&text);
}

static const char *compare_and_free(struct graph *a, struct graph *b)
{
    compare_in_memory(&found, a, b);
    listed();
    differences_free(&found);
    graph_free(a);
    graph_free(b);
    return buffer_text(&text);
}

static void expect(const char *a, const char *b, const char *differences)
{
    assert_string_equal(compare_and_free(graph_from_text(a), graph_from_text(b)), differences);
}

TEST(numbers_that_overlap_are_no_difference)
{
    expect(INPUT("x") SCALE("d", "x", "1, 2") SCALE("d_1", "d/relu", "3, 4"),
           INPUT("x_1") SCALE("d_1", "x_1", "1, 2") SCALE("d_2", "d_1/relu", "3, 4"), "");
}

TEST(scrambled_numbers_are_no_difference)
{
    struct random random = {1};
    for (unsigned round = 0; round < 300; round++) {
        uint8_t recipe[120];
        for (size_t i = 0; i < sizeof recipe; i++)
            recipe[i] = (uint8_t)random_bits(&random);
        const struct bytes bytes = bytes_at(recipe, sizeof recipe);
        const char *const differences =
            compare_and_free(graph_from_recipe(bytes, (struct variant){0}),
                             graph_from_recipe(bytes, (struct variant){round, 2 * round + 3, true}));
        assert_that(!differences[0], "round %u: %s", round, differences);
    }
}

TEST(an_inserted_layer_is_told_by_its_weights_although_it_takes_a_name)
{
    expect(INPUT("x") SCALE("d", "x", "1, 2") SCALE("d_1", "d/relu", "3, 4"),
           INPUT("x") SCALE("d", "x", "1, 2") SCALE("d_1", "d/relu", "8, 9") SCALE("d_2", "d_1/relu", "3, 4"),
           "added d_1/w;added d_1/mul;added d_1/relu;input d_1/mul.0 d/relu>d_1/relu;");
}

TEST(a_removed_block_is_told_by_its_name_when_all_weights_differ)
{
    expect(INPUT("x") SCALE("b1", "x", "1, 2") SCALE("b2", "b1/relu", "3, 4") SCALE("b3", "b2/relu", "5, 6"),
           INPUT("x") SCALE("b1", "x", "1, 3") SCALE("b3", "b1/relu", "5, 7"),
           "removed b2/w;removed b2/mul;removed b2/relu;input b3/mul.0 b2/relu>b1/relu;value b1/w [1, 2]>[1, 3];value "
           "b3/w [5, 6]>[5, 7];");
}

TEST(swapped_inputs_are_not_explained_away)
{
    expect(INPUT("x") INPUT("y") NODE("s", "Sub", "input: ['x', 'y']"),
           INPUT("x") INPUT("y") NODE("s", "Sub", "input: ['y', 'x']"), "input s.0 x>y;input s.1 y>x;");
}

TEST(an_op_is_replaced_in_place)
{
    expect(INPUT("x") NODE("Relu", "Relu", "input: 'x'") NODE("y", "Neg", "input: 'Relu'"),
           INPUT("x") NODE("Tanh", "Tanh", "input: 'x'") NODE("y", "Neg", "input: 'Tanh'"), "op Relu Relu>Tanh;");
}

TEST(copies_are_seen_through_but_a_stopped_gradient_is_not)
{
    const char *const plain = INPUT("x") NODE("y", "Neg", "input: 'x'");
    expect(plain, INPUT("x") NODE("c", "Identity", "input: 'x'") NODE("y", "Neg", "input: 'c'"), "");
    expect(plain, INPUT("x") NODE("c", "StopGradient", "input: 'x'") NODE("y", "Neg", "input: 'c'"),
           "added c;input y.0 x>c;");
}

TEST(generated_attributes_are_left_out)
{
    expect(NODE("n", "F", ATTR("shared_name", "s: 'a'") ATTR("_class", "s: 'a'") ATTR("k", "i: 1")),
           NODE("n", "F", ATTR("shared_name", "s: 'b'") ATTR("k", "i: 2") ATTR("new", "b: true")),
           "attr n.k 1>2;attr n.new >true;");
}

#define TYPED(type)                                        \
    NODE("x", "Placeholder", ATTR("dtype", "type: " type)) \
    NODE("a", "Relu", "input: 'x'" ATTR("T", "type: " type)) NODE("b", "Neg", "input: 'a'" ATTR("T", "type: " type))
#define STATED(size) ATTR("_output_shapes", "list { shape { dim { size: " size " } } }")
#define WIDE(size) INPUT("x") NODE("a", "F", "input: 'x'" STATED(size)) NODE("b", "G", "input: 'a'" STATED(size))

TEST(only_the_first_type_or_shape_that_differs_is_a_cause)
{
    expect(TYPED("DT_FLOAT"), TYPED("DT_HALF"), "dtype x.dtype float32>float16;");
    expect(WIDE("4"), WIDE("8"), "shape a.0 [4]>[8];");
}

// clang-format off
#define LOOP(function, op) \
    INPUT("x") NODE("loop", "While", "input: 'x'" ATTR("body", "func { name: '" function "' }")) \
    "library { function { signature { name: '" function "' " \
    "input_arg { name: 'i' type: DT_FLOAT } output_arg { name: 'o' type: DT_FLOAT } } " \
    "node_def { name: 'step' op: '" op "' input: 'i' } ret { key: 'o' value: 'step:y:0' } } }"
// clang-format on

TEST(functions_are_compared_by_their_bodies)
{
    expect(LOOP("body_12", "Neg"), LOOP("body_99", "Neg"), "");
    expect(LOOP("body_12", "Neg"), LOOP("body_99", "Exp"), "op step Neg>Exp;");
}

#define SIGNATURE(name, key, tensor) \
    "signature_def { key: '" name "' value { outputs { key: '" key "' value { name: '" tensor ":0' } } } } "
#define SERVED(k) \
    "meta_info_def { tags: 'serve' } graph_def { " INPUT("x") NODE("y", "Relu", "input: 'x'" ATTR("k", "i: " k)) "} "

TEST(signatures_are_compared_and_share_their_differences)
{
    expect(SERVED("1") SIGNATURE("serve", "y", "y") SIGNATURE("other", "y", "y"),
           SERVED("2") SIGNATURE("serve", "y", "y") SIGNATURE("other", "y", "y"), "attr y.k 1>2;");
    expect(SERVED("1") SIGNATURE("serve", "logits", "y") SIGNATURE("old", "y", "y"),
           SERVED("1") SIGNATURE("serve", "scores", "y"), "removed old.signature;attr logits.key logits>scores;");
}

static struct drift drift_of(struct tensor a, struct tensor b)
{
    struct drift d;
    struct error err;
    assert_true(drift_measure(&d, (struct tensor[]){a, b}, NULL, &err));
    return d;
}

#define TENSOR(dtype, count, type, ...) \
    ((struct tensor){dtype, {0}, count, COUNT_OF(((type[]){__VA_ARGS__})), (const uint8_t *)(type[]){__VA_ARGS__}})

TEST(drift_is_over_the_finite_elements)
{
    const struct drift d = drift_of(TENSOR(DTYPE_FLOAT32, 4, float, 3, 4, 1, NAN),
                                    TENSOR(DTYPE_FLOAT64, 4, double, 3, 6.5, INFINITY, NAN));
    assert_true(d.max_abs == 2.5 && d.relative == 0.5 && d.changed == 2 && d.nonfinite_changed);
    assert_true(d.nonfinite[SIDE_A] == 1 && d.nonfinite[SIDE_B] == 2);
    assert_int_equal(
        drift_of(TENSOR(DTYPE_FLOAT32, 2, float, 0.0F, NAN), TENSOR(DTYPE_FLOAT32, 2, float, -0.0F, -NAN)).changed, 0);
}

TEST(drift_neither_rounds_integers_nor_overflows)
{
    assert_true(
        drift_of(TENSOR(DTYPE_INT64, 1, int64_t, INT64_MAX), TENSOR(DTYPE_INT64, 1, int64_t, INT64_MAX - 1)).max_abs ==
        1);
    assert_true(
        drift_of(TENSOR(DTYPE_FLOAT64, 1, double, 0x1p1000), TENSOR(DTYPE_FLOAT64, 1, double, 0x1p1001)).relative == 1);
}

TEST(elements_that_are_only_declared_are_counted_but_not_visited)
{
    const uint64_t count = UINT64_C(1) << 60;
    const struct drift d = drift_of(TENSOR(DTYPE_FLOAT32, count, float, 2), TENSOR(DTYPE_FLOAT32, count, float, 2, 3));
    assert_true(d.changed == count - 1 && d.max_abs == 1 && fabs(d.relative - 0.5) < 1e-9);
}

static bool open_scalar(struct tensor_source *s, enum side side, const void *which, struct tensor *out,
                        struct error *err)
{
    (void)s, (void)side, (void)err;
    *out = (struct tensor){DTYPE_BOOL, .count = 1, .stored = 1, .data = which};
    return true;
}

/* Each list has words such as path=name. */
static const char *compare_lists(const char *a, const char *b)
{
    weight_list lists[SIDES] = {0};
    EACH_SIDE (side) {
        for (struct bytes rest = bytes_of(side == SIDE_A ? a : b); rest.len;) {
            struct bytes name = bytes_cut(&rest, ' ');
            const struct bytes path = bytes_cut(&name, '=');
            VEC_PUSH(&lists[side], (struct listed_weight){path, name, {DTYPE_BOOL}, .which = ""});
        }
    }
    compare_weight_lists(&found, lists, &(struct tensor_source){open_scalar});
    differences_sort(&found);
    listed();
    differences_free(&found);
    EACH_SIDE (side)
        VEC_FREE(&lists[side]);
    return buffer_text(&text);
}

TEST(weights_are_paired_whatever_their_numbers)
{
    assert_string_equal(compare_lists("dense/w dense_1/w", "dense_7/w dense_8/w"), "");
    assert_string_equal(compare_lists("v/0=a/w v/1=b/w", "v/0=a/w v/1=new/w v/2=b/w"), "added v/1;");
    assert_string_equal(compare_lists("head/w", "layer-3/w=head/w"), "");
    assert_string_equal(compare_lists("a=Variable gone=Variable", "a=Variable new=Variable"),
                        "removed gone;added new;");
}
