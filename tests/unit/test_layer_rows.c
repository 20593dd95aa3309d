#include "graph/layers/layer_rows.h"
#include "support/test.h"

struct fixture {
    struct layers layers;
    layer_blocks blocks;
    struct layer_rows rows;
    struct buffer text;
};

/* A chain, in which the nth layer has n parameters. The last letter of a name is its type. */
static void set_up(struct fixture *f, const char *names)
{
    *f = (struct fixture){.rows = {&f->layers, &f->blocks}};
    for (struct bytes rest = bytes_of(names); rest.len;) {
        const struct bytes name = bytes_cut(&rest, ' ');
        const uint32_t place = (uint32_t)f->layers.each.len;
        uint32_t *const input = ARENA_NEW(&f->layers.arena, uint32_t, 1);
        *input = place ? place - 1 : 0;
        VEC_PUSH(&f->layers.each, (struct layer){.name = name_intern(name),
                                                 .type = name_intern(bytes_from(name, name.len - 1)),
                                                 .parameters = place + 1,
                                                 .multiply_adds = place ? 1 : UNKNOWN_COUNT,
                                                 .inputs = input,
                                                 .input_count = place > 0});
    }
    f->blocks = layer_blocks_find(&f->layers);
    layer_rows_reset(&f->rows, true);
}

static void tear_down(struct fixture *f)
{
    layer_rows_free(&f->rows);
    VEC_FREE(&f->blocks);
    VEC_FREE(&f->layers.each);
    arena_free(&f->layers.arena);
    buffer_free(&f->text);
}

static const char *listed(struct fixture *f)
{
    layer_rows_build(&f->rows);
    buffer_truncate(&f->text, 0);
    VEC_EACH (i, &f->rows.each) {
        const struct layer_row *const r = &f->rows.each.at[i];
        buffer_repeat(&f->text, " ", i > 0);
        buffer_add(&f->text,
                   r->block ? layer_block_prefix(&f->layers, r->block) : name_bytes(f->layers.each.at[r->first].name));
    }
    return buffer_text(&f->text);
}

static void assert_folds_to(const char *names, const char *expected)
{
    struct fixture f;
    set_up(&f, names);
    layer_rows_fold_level(&f.rows);
    assert_string_equal(listed(&f), expected);
    tear_down(&f);
}

TEST(blocks_end_at_slashes_underscores_and_dots)
{
    assert_folds_to("in a/x a/y a/z b_x b_y b_z c.0.x c.0.y c.0.z", "in a/ b_ c.0.");
    assert_folds_to("block1_conv1 block1_conv2 block1_pool block2_conv1", "block1_ block2_conv1");
    assert_folds_to("block_1_a block_1_b block_1_c block_2_a block_2_b", "block_1_ block_2_a block_2_b");
}

TEST(numbered_layers_of_one_class_are_no_block)
{
    assert_folds_to("dense_1 dense_2 dense_3", "dense_1 dense_2 dense_3");
    assert_folds_to("max_pool max_pool_1 max_pool_2", "max_pool max_pool_1 max_pool_2");
}

TEST(blocks_fold_from_the_inside_and_sum_their_costs)
{
    struct fixture f;
    struct arena arena = {0};
    set_up(&f, "in e/1/a e/1/b e/1/c e/2/a e/2/b e/2/c out");
    assert_string_equal(listed(&f), "in e/1/a e/1/b e/1/c e/2/a e/2/b e/2/c out");
    layer_rows_fold(&f.rows, &f.rows.each.at[5]);
    assert_string_equal(listed(&f), "in e/1/a e/1/b e/1/c e/2/ out");
    assert_int_equal(f.rows.each.at[4].costs[MEASURE_PARAMETERS].known, 5 + 6 + 7);
    const struct row_inputs *const inputs = layer_rows_inputs(&f.rows, &arena);
    assert_true(inputs[4].input_count == 1 && inputs[4].inputs[0] == 3 && inputs[5].inputs[0] == 4);
    layer_rows_fold_level(&f.rows);
    assert_string_equal(listed(&f), "in e/1/ e/2/ out");
    layer_rows_fold(&f.rows, &f.rows.each.at[1]);
    assert_string_equal(listed(&f), "in e/ out");
    layer_rows_sort(&f.rows, MEASURE_PARAMETERS);
    assert_true(f.rows.row_of.at[3] == 0 && f.rows.row_of.at[7] == 1 && f.rows.row_of.at[0] == 2);
    assert_true(f.rows.totals[MEASURE_MULTIPLY_ADDS].is_partial && f.rows.totals[MEASURE_MULTIPLY_ADDS].known == 7);
    layer_rows_unfold_level(&f.rows);
    assert_string_equal(listed(&f), "in e/1/ e/2/ out");
    layer_rows_reveal(&f.rows, 2, 3);
    assert_string_equal(listed(&f), "in e/1/a e/1/b e/1/c e/2/ out");
    arena_free(&arena);
    tear_down(&f);
}

TEST(a_long_model_shows_each_kind_of_block_once)
{
    struct fixture f;
    struct buffer names = {0};
    for (int i = 0; i < 12 * 4; i++)
        buffer_printf(&names, "s%d/%d/%c ", i / 24, i / 4 % 6, (i >= 44 ? "abcz" : "abcd")[i % 4]);
    set_up(&f, buffer_text(&names));
    assert_string_equal(listed(&f), "s0/0/a s0/0/b s0/0/c s0/0/d s0/1/ s0/2/ s0/3/ s0/4/ s0/5/ "
                                    "s1/0/ s1/1/ s1/2/ s1/3/ s1/4/ s1/5/a s1/5/b s1/5/c s1/5/z");
    buffer_free(&names);
    tear_down(&f);
}
