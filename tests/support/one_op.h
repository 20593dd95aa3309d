/* One op on given arrays, for the tests of kernels and their fuzzer. tests/data/graphs/kernels.txt has the notation. */
#pragma once

#include "graph/compute/kernel.h"

enum { ONE_OP_PARTS = 8 }; /* the most inputs, outputs or attributes */

struct one_op {
    struct arena arena; /* the caller frees this */
    struct node node;
    struct node_def def;
    struct attr attrs[ONE_OP_PARTS];
    struct output outputs[ONE_OP_PARTS];
    struct array *inputs[ONE_OP_PARTS], *expected[ONE_OP_PARTS];
    struct fact input_facts[ONE_OP_PARTS], output_facts[ONE_OP_PARTS];
    struct step step;
    struct error failure;
};

/* Reads a line and applies the op's rule. False if it is not such a line, or the op has no kernel. */
bool one_op_read(struct one_op *op, struct bytes line);
/* NULL if the kernel fails, or the output's shape is unknown or too large. */
const struct array *one_op_run(struct one_op *op, size_t index);
