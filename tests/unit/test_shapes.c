/* Inferred shapes. Most cases are in tests/data/graphs/shapes.txt. */
#include "graph/shapes/rule.h"
#include "support/files.h"
#include "support/sketch.h"
#include "support/test.h"

#include <ctype.h>

static struct graph *graph;
static struct buffer cases, text;

static void open_sketch(struct bytes sketch)
{
    graph_defs defs = {0};
    struct error err = {0};
    if (graph)
        graph_free(graph);
    graph = NULL;
    assert_that(sketch_read(sketch, &defs, &err), "%s in\n%.*s", err.text, (int)sketch.len, sketch.data);
    graph = graph_link(defs.at);
    VEC_FREE(&defs);
}

static struct bytes all_cases(void)
{
    buffer_truncate(&cases, 0);
    file_read(project_file("tests/data/graphs/shapes.txt"), &cases);
    struct bytes rest = buffer_bytes(&cases);
    sketch_next(&rest); /* the notation */
    return rest;
}

static const struct node *find(struct bytes name)
{
    for (size_t i = 0; i < graph->body_count; i++)
        if (body_find(&graph->bodies[i], name).node)
            return body_find(&graph->bodies[i], name).node;
    fail_msg("no node %.*s", (int)name.len, name.data);
    return NULL;
}

static const char *shapes_of(const struct node *n)
{
    buffer_truncate(&text, 0);
    for (size_t i = 0; i < n->output_count; i++) {
        buffer_repeat(&text, " ", i > 0);
        shape_format(&text, n->outputs[i].shape, "?");
    }
    return buffer_text(&text);
}

static const char *shapes_named(const char *name)
{
    return shapes_of(find(bytes_of(name)));
}

TEST(each_case_has_its_shapes)
{
    size_t checked = 0;
    size_t wrong = 0;
    for (struct bytes rest = all_cases(); rest.len;) {
        struct bytes sketch = sketch_next(&rest);
        open_sketch(sketch);

        while (sketch.len) {
            struct bytes line = bytes_cut(&sketch, '\n');
            const struct bytes whole = line;
            const struct bytes name = bytes_cut(&line, ' ');
            const uint8_t *const arrow = memmem(line.data, line.len, "=> ", 3);
            checked += arrow != NULL;
            if (arrow && !bytes_is(bytes_from(line, (size_t)(arrow + 3 - line.data)), shapes_of(find(name)))) {
                print_error("%s, not %.*s\n", buffer_text(&text), (int)whole.len, whole.data);
                wrong++;
            }
        }
    }
    assert_int_equal(wrong, 0);
    assert_true(checked > 100);
}

static void assert_agrees(const struct graph *sharp, struct bytes blurred)
{
    open_sketch(blurred);
    for (size_t i = 0; i < sharp->body_count; i++) {
        for (size_t j = 0; j < sharp->bodies[i].node_count; j++) {
            const struct node *const a = &sharp->bodies[i].nodes[j];
            const struct node *const b = &graph->bodies[i].nodes[j];
            for (size_t k = 0; k < a->output_count; k++)
                assert_that(!dims_conflict(dims_of(a->outputs[k].shape), dims_of(b->outputs[k].shape)),
                            "%s is %s in\n%.*s", b->name->text, shapes_of(b), (int)blurred.len, blurred.data);
        }
    }
}

static void blur(const struct graph *sharp, struct bytes sketch, size_t from, size_t to, const char *with)
{
    struct buffer blurred = {0};
    buffer_add(&blurred, bytes_at(sketch.data, from));
    buffer_puts(&blurred, with);
    buffer_add(&blurred, bytes_from(sketch, to));
    assert_agrees(sharp, buffer_bytes(&blurred));
    buffer_free(&blurred);
}

/* Each size, rank and constant of each input in turn is made unknown. */
TEST(knowing_less_never_gives_another_answer)
{
    for (struct bytes rest = all_cases(); rest.len;) {
        const struct bytes sketch = sketch_next(&rest);
        const char *const at = (const char *)sketch.data;
        open_sketch(sketch);
        struct graph *const sharp = graph;
        graph = NULL;
        for (size_t i = 1; i < sketch.len; i++) {
            const size_t end = i + strcspn(at + i, " \n");
            if (at[i - 1] == '#' || bytes_starts(bytes_from(sketch, i), "=>")) {
                i += strcspn(at + i, "\n");
            } else if (at[i - 1] == ' ' && (strchr("[{-", at[i]) || isdigit(at[i]))) {
                blur(sharp, sketch, i, end, "[*]");
                for (size_t j = i + 1; at[i] == '[' && j < end; j += strcspn(at + j, ",]") + 1)
                    if (isdigit(at[j]))
                        blur(sharp, sketch, j, j + strcspn(at + j, ",]"), "?");
            }
        }
        graph_free(sharp);
    }
}

TEST(a_tensor_says_where_its_shape_is_from)
{
    open_sketch(bytes_of("same Relu [2,3] _output_shapes=[2,3];\n"
                         "more Relu [2,?] _output_shapes=[?,3];\n"
                         "new Relu [2,3]\n"
                         "clash Relu [2,3] _output_shapes=[2,4];\n"
                         "after Relu clash"));
    const struct output *const more = find(bytes_of("more"))->outputs;
    const struct output *const clash = find(bytes_of("clash"))->outputs;
    assert_int_equal(find(bytes_of("same"))->outputs->shape_source, SHAPE_STATED);
    assert_int_equal(find(bytes_of("new"))->outputs->shape_source, SHAPE_INFERRED);
    assert_null(find(bytes_of("new"))->outputs->other_shape);
    assert_int_equal(more->shape_source, SHAPE_INFERRED);
    assert_string_equal(shapes_named("more"), "[2,3]");
    assert_int_equal(more->other_shape->sizes[0], -1);
    assert_int_equal(clash->shape_source, SHAPE_IN_CONFLICT);
    assert_string_equal(shapes_named("clash"), "[2,4]");
    assert_int_equal(clash->other_shape->sizes[1], 3);
    assert_string_equal(shapes_named("after"), "[2,?]");
}

/* A name that is misspelt would silently have no rule. */
TEST(every_row_names_ops_that_exist_and_no_op_twice)
{
    static const struct rule *const tables[] = {tf_array_rules, tf_math_rules, tf_network_rules,
                                                tf_data_rules,  tf_list_rules, tf_flow_rules};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const struct rule *row = tables[i]; row->ops; row++) {
            for (struct bytes rest = bytes_of(row->ops); rest.len;) {
                const struct bytes op = bytes_cut(&rest, ' ');
                char *const sketch = xformat("n %.*s", (int)op.len, op.data);
                open_sketch(bytes_of(sketch));
                const struct node *const n = graph->bodies->nodes;
                assert_that(n->signature && rule_for(graph, n) == row, "%s", sketch);
                free(sketch);
            }
        }
    }
}

static void open_built(struct buffer *sketch)
{
    open_sketch(buffer_bytes(sketch));
    buffer_free(sketch);
}

TEST(a_deep_graph_needs_no_deep_stack)
{
    enum { DEPTH = 100000 };
    struct buffer sketch = {0};
    buffer_printf(&sketch, "n%d Relu [?,3]\n", DEPTH);
    for (int i = 0; i < DEPTH; i++)
        buffer_printf(&sketch, "n%d Relu n%d\n", i, i + 1);
    open_built(&sketch);
    assert_string_equal(shapes_named("n0"), "[?,3]");
}

TEST(calls_that_double_at_each_level_stop_at_the_limit)
{
    enum { LEVELS = 40 };
    struct buffer sketch = {0};
    buffer_puts(&sketch, "y f0 [2]\nz Relu [3]\n");
    for (int i = 0; i < LEVELS; i++)
        buffer_printf(&sketch,
                      "function f%d x returns b:output:0\na PartitionedCall x f=@f%d Tout=DT_INT32,\n"
                      "b PartitionedCall a:output:0 f=@f%d Tout=DT_INT32,\nend\n",
                      i, i + 1, i + 1);
    buffer_printf(&sketch, "function f%d x returns x\nend\n", LEVELS);
    open_built(&sketch);
    assert_string_equal(shapes_named("y"), "?");
    assert_string_equal(shapes_named("z"), "[3]");
}

/* Each round hands the change of size on to one more variable. */
TEST(a_loop_that_does_not_settle_in_time_is_unknown)
{
    enum { VARIABLES = 2 * LIMIT_LOOP_ROUNDS };
    struct buffer sketch = {0};
    buffer_puts(&sketch, "next0 NextIteration [3]\n");
    for (int i = 0; i < VARIABLES; i++)
        buffer_printf(&sketch, "m%d Merge [2] next%d\nnext%d NextIteration m%d\n", i, i, i + 1, i);
    buffer_printf(&sketch, "last Identity m%d\n", VARIABLES - 1);
    open_built(&sketch);
    assert_string_equal(shapes_named("last"), "?");
}
