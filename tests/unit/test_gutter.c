#include "base/arena.h"
#include "support/gutter_reader.h"
#include "support/random.h"
#include "support/test.h"

/* Each word of `inputs` is a row, and each digit in it a row that it takes from. */
static void assert_drawing(const char *inputs, int lanes, const char *expected)
{
    struct row_inputs rows[10] = {0};
    uint32_t places[10][10];
    struct gutter g = {0};
    struct buffer text = {0};
    size_t count = 0;
    for (struct bytes rest = bytes_of(inputs); rest.len; count++) {
        const struct bytes word = bytes_cut(&rest, ' ');
        rows[count].inputs = places[count];
        for (size_t i = 0; i < word.len && word.data[i] != '-'; i++)
            places[count][rows[count].input_count++] = (uint32_t)(word.data[i] - '0');
    }
    gutter_build(&g, rows, count, lanes);
    for (size_t i = 0; i < count; i++) {
        gutter_text(&text, &g, i);
        buffer_putc(&text, ';');
    }
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
    gutter_free(&g);
}

TEST(a_chain_takes_one_column)
{
    assert_drawing("- 0 1", 4, "●;●;■;");
    assert_drawing("", 4, "");
}

TEST(branches_fork_and_join)
{
    assert_drawing("- 0 1 02", 4, "●  ;├─●;│ ●;■─╯;");
    assert_drawing("- 0 0 0 123", 4, "●    ;├─●  ;├─│─●;● │ │;■─┴─╯;");
}

TEST(the_longest_edge_moves_to_the_margin)
{
    assert_drawing("- 0 1 2 13 04", 2, "●   →;●   ┊;├─● ┊;│ ● ┊;●─╯ ┊;■   ←;");
}

static struct row_inputs *random_rows(struct random *r, struct arena *arena, uint32_t count)
{
    struct row_inputs *const rows = ARENA_NEW(arena, struct row_inputs, count);
    const size_t reach = 1 + random_below(r, 30);
    const size_t most_inputs = 1 + random_below(r, 5);
    for (uint32_t row = 1; row < count; row++) {
        const uint32_t input_count = (uint32_t)random_below(r, most_inputs + 1);
        uint32_t *const inputs = ARENA_NEW(arena, uint32_t, input_count);
        for (size_t i = 0; i < input_count; i++)
            inputs[i] = random_one_in(r, 20) ? 0 : row - 1 - (uint32_t)random_below(r, MIN(reach, row));
        rows[row] = (struct row_inputs){inputs, input_count};
    }
    return rows;
}

TEST(the_drawing_shows_exactly_the_edges)
{
    for (uint64_t seed = 0; seed < 2000; seed++) {
        struct random r = {seed};
        struct arena arena = {0};
        const uint32_t count = (uint32_t)random_below(&r, 60);
        const int lanes = GUTTER_FEWEST_LANES + (int)random_below(&r, GUTTER_MOST_LANES - GUTTER_FEWEST_LANES + 1);
        const char *const fault = gutter_fault(random_rows(&r, &arena, count), count, lanes);
        assert_that(!fault, "seed %d: %s", (int)seed, fault);
        arena_free(&arena);
    }
}

/* Half of the rows go down, and half come back up with a skip each, so that 50,000 edges are open at the bottom. */
TEST(a_very_deep_u_net_stays_narrow)
{
    enum { COUNT = 100000 };
    static struct row_inputs rows[COUNT];
    static uint32_t inputs[COUNT][2];
    for (uint32_t row = 1; row < COUNT; row++) {
        inputs[row][0] = row - 1;
        inputs[row][1] = COUNT - 1 - row;
        rows[row] = (struct row_inputs){inputs[row], row > COUNT / 2 ? 2 : 1};
    }
    assert_null(gutter_fault(rows, COUNT, 5));
}
