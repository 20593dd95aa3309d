#include "data/tensor_slice.h"
#include "graph/evaluate/evaluate.h"
#include "io/source.h"
#include "support/evaluated.h"
#include "support/sketch.h"
#include "support/test.h"

static struct graph *graph_of(struct bytes sketch)
{
    graph_defs defs = {0};
    struct error err = {0};
    assert_that(sketch_read(sketch, &defs, &err), "%s in %.*s", err.text, (int)sketch.len, sketch.data);
    struct graph *const g = graph_link(defs.at);
    VEC_FREE(&defs);
    return g;
}

/* Returns how many expectations the sketch has. */
static size_t check(struct bytes sketch)
{
    size_t count = 0;
    for (struct bytes rest = sketch; rest.len;) {
        struct bytes line = bytes_cut(&rest, '\n');
        const struct bytes name = bytes_starts(line, "# ") ? bytes_from(bytes_cut(&line, ':'), 2) : bytes_of(" ");
        if (!line.len || memchr(name.data, ' ', name.len))
            continue;
        struct graph *const g = graph_of(sketch);
        struct buffer text = {0};
        const struct item item = body_find(g->bodies, name);
        assert_non_null(item.node);
        evaluate_with_ones(g, item_tensor(item), false, &text);
        assert_that(memmem(text.at, text.len, line.data + 1, line.len - 1), "%s is %s", item.node->name->text, text.at);
        buffer_free(&text);
        graph_free(g);
        count++;
    }
    return count;
}

TEST(graphs_give_what_is_expected)
{
    struct source file;
    size_t count = 0;
    assert_true(source_open(&file, project_file("tests/data/graphs/evaluated.txt")));
    for (struct bytes rest = source_read(&file, 0, file.size); rest.len;)
        count += check(sketch_next(&rest));
    assert_true(count > 20);
    source_close(&file);
}

TEST(a_rehearsal_finds_refusals_and_limits_behind_large_tensors)
{
    struct graph *const g = graph_of(bytes_of("big Fill {50000} 1\nodd NoSuchOp big\nafter Neg odd\nsize Shape big\n"
                                              "more Tile big size\nfine Neg big\n"));
    const struct {
        const char *name;
        enum evaluated result;
    } cases[] = {{"after", EVALUATED_REFUSED}, {"more", EVALUATED_STOPPED}, {"fine", EVALUATED_FINE}};
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        buffer_truncate(&text, 0);
        const struct output *const target = item_tensor(body_find(g->bodies, bytes_of(cases[i].name)));
        assert_int_equal(evaluate_with_ones(g, target, true, &text), cases[i].result);
    }
    assert_int_equal(text.len, 0); /* nothing was computed */
    buffer_free(&text);
    graph_free(g);
}

TEST(a_cancelled_run_delivers_nothing)
{
    struct graph *const g = graph_of(bytes_of("a Neg 1\n"));
    const struct output *const target = item_tensor(body_find(g->bodies, bytes_of("a")));
    const atomic_bool cancelled = true;
    struct error err;
    assert_false(evaluation_run(&(struct evaluation){g, &target, 1, NULL, 0, 1 << 20, 1 << 20, &cancelled}, &err));
    assert_contains(err.text, "cancelled");
    graph_free(g);
}

TEST(slices_are_those_of_numpy)
{
    static const uint8_t elements[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    static const char *const cases[][2] = {
        {"[1]", "[4] 4 5 6 7"},
        {"[-1,-1]", "[] 11"},
        {"[0, :2]", "[2] 0 1"},
        {"[...,1]", "[3] 1 5 9"},
        {"[::-2,1::2]", "[2,2] 9 11 1 3"},
        {"[2:1]", "[0,4]"},
        {"[-9:9,3:0:-2]", "[3,2] 3 1 7 5 11 9"},
        {"[1,...,2]", "[] 6"},
        {"[3]", "index 3 is outside axis 0, of size 3"},
        {"[::0]", "a slice's step cannot be 0"},
        {"[0,0,0]", "the slice has more indices than the tensor has axes (2)"},
        {"[]", "a slice is written as in [0,:4] or [...,::2]"},
    };
    const struct tensor whole = {dtype_from_name("uint8"), {(const int64_t[]){3, 4}, 2, true}, 12, 12, elements};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct arena arena = {0};
        struct buffer text = {0};
        struct error err;
        struct tensor part = {0};
        uint8_t read[COUNT_OF(elements)] = {0};
        if (tensor_slice(&whole, cases[i][0], &arena, &part, &err) && tensor_read(&part, 0, part.count, read, &err))
            shape_format(&text, part.shape, "?");
        else
            buffer_puts(&text, err.text);
        for (size_t j = 0; j < part.count; j++)
            buffer_printf(&text, " %d", read[j]);
        assert_string_equal(text.at, cases[i][1]);
        buffer_free(&text);
        arena_free(&arena);
    }
}
