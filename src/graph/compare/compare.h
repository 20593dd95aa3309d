/* Compares two graphs, or two lists of weights. Values come through a tensor_source, so nothing here does I/O.
 * End with differences_sort. */
#pragma once

#include "data/model_text.h"
#include "data/tensor_role.h"
#include "graph/compare/drift.h"
#include "graph/graph.h"

/* The source is asked for constants and variables by their `const struct node *` in these graphs. */
void compare_graphs(struct differences *out, const struct graph *const graphs[SIDES], struct tensor_source *source);
/* A part of that. */
void compare_tables(struct differences *out, const struct graph *const graphs[SIDES], struct tensor_source *source);

/* A tensor of a checkpoint. */
struct listed_weight {
    struct bytes path; /* unique in its list */
    struct bytes name; /* the variable's own; may be empty */
    struct handle type;
    uint32_t checksum; /* 0 if there is none */
    const void *which; /* for the source */
    struct bytes key;  /* the path as the file spells it; may be empty */
    enum tensor_role role;
    const void *tie; /* the same for weights that are tied to one another; may be NULL */
};

typedef VEC(struct listed_weight) weight_list;

/* Reorders the lists. */
void compare_weight_lists(struct differences *out, weight_list lists[SIDES], struct tensor_source *source);
/* They are compared if both models have the same kinds of text. If not, only the kinds with a bit in `expected` are. */
void compare_texts(struct differences *out, const model_texts *const texts[SIDES], unsigned expected);
