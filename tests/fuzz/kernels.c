/* One kernel on arrays of any shapes and types, with the outputs that its rule gives and with any others. */
#include "fuzz/fuzz.h"
#include "support/one_op.h"

static void run(struct bytes input)
{
    struct one_op op;
    const bool is_op = one_op_read(&op, input);
    for (size_t i = 0; is_op && i < op.node.output_count; i++) {
        const struct array *const out = one_op_run(&op, i);
        INSIST(!out || shape_equal(out->shape, op.output_facts[i].shape));
        op.output_facts[i].shape = op.expected[i]->shape;
        one_op_run(&op, i);
    }
    arena_free(&op.arena);
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    while (bytes_ends(bytes_of(path), "kernels.txt") && content.len)
        seed_add(out, bytes_cut(&content, '\n'));
}

const struct target kernels_target = {"kernels", run, sow};
