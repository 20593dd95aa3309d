/* A model as people think of it: layers, in the order in which they run. Like a graph, it never changes once made. */
#pragma once

#include "data/fixed_shape.h"
#include "graph/graph.h"

struct layer {
    const struct name *name;     /* no other layer has it */
    const struct name *type;     /* as in "Conv" or "BatchNorm" */
    const struct name *details;  /* in ASCII, as in "3x3 /2 relu"; may be NULL */
    const struct output *output; /* the main one; may be NULL */
    struct shape shape;
    uint64_t parameters, multiply_adds; /* or UNKNOWN_COUNT */
    const uint32_t *inputs;             /* places of earlier layers, each once */
    const struct node *const *ops;      /* in the order in which they run, with the reads and constants that fold in */
    const struct node *const *weights;  /* the variables or constants that hold its parameters */
    uint32_t input_count, op_count, weight_count;
    bool is_input, is_output; /* of the model */
};

struct layers {
    const struct graph *flat; /* with its calls inlined; the nodes above are its nodes */
    struct graph *inlined;    /* the same, if it had to be made */
    struct arena arena;
    VEC(struct layer) each;
    size_t shared_prefix; /* the bytes, ending in a slash, that start every name but an input's or output's */
    uint64_t parameters, multiply_adds; /* the sums of those that are known */
    bool sums_are_partial;
};

/* `g` must outlive the result. `signature` is as for graph_inline. */
struct layers *layers_find(const struct graph *g, const struct name *signature);
/* The same, with these shapes for its inputs. */
struct layers *layers_find_fixed(const struct graph *g, const struct name *signature, const fixed_shapes *shapes);
void layers_free(struct layers *l);
