/* Comparing graphs: renumbering makes no difference, a changed op makes one, and any two graphs can be compared. */
#include "fuzz/fuzz.h"
#include "graph/attr_text.h"
#include "support/compared.h"

enum { RECIPE_BYTES = 60 };

static size_t count_differences(const struct graph *a, struct graph *b)
{
    struct differences d = {0};
    struct buffer text = {0};
    compare_in_memory(&d, a, b);
    VEC_EACH (i, &d.list) {
        buffer_add(&text, d.list.at[i].name);
        EACH_SIDE (side)
            if (d.list.at[i].was[side])
                attr_describe(&text, d.list.at[i].was[side]);
    }
    const size_t count = d.causes;
    INSIST(count || !d.list.len);
    buffer_free(&text);
    differences_free(&d);
    graph_free(b);
    return count;
}

static void run(struct bytes input)
{
    /* Small graphs have the same symmetries as large ones, and run many times faster. */
    input.len = MIN(input.len, RECIPE_BYTES);
    const bool has_cycles = input.len && input.data[0] & 1U;
    const unsigned first = input.len ? input.data[0] : 0;
    struct graph *const g = graph_from_recipe(input, (struct variant){.has_cycles = has_cycles});
    INSIST(!count_differences(
        g, graph_from_recipe(input, (struct variant){first, .is_reversed = true, .has_cycles = has_cycles})));
    INSIST(count_differences(
        g, graph_from_recipe(input, (struct variant){first, .has_cycles = has_cycles, .has_odd_op_out = true})));
    count_differences(g, graph_from_recipe(input, (struct variant){.stride = first | 1U, .has_cycles = !has_cycles}));
    count_differences(g, graph_from_recipe(bytes_from(input, input.len / 6 * 3), (struct variant){0}));
    graph_free(g);
}

static void sow(seed_list *out, const char *path, struct bytes content)
{

    (void)path;
    seed_add(out, bytes_from(content, content.len - MIN(content.len, RECIPE_BYTES)));
}

const struct target differences_target = {"differences", run, sow};
