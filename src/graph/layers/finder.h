/* The steps of layers_find, and what they share. */
#pragma once

#include "graph/layers/layers.h"
#include "graph/layers/op_kinds.h"

/* A name scope, or an op's whole name. */
struct scope {
    struct scope *parent; /* NULL for the root */
    struct bytes path;    /* with no slash at the end */
    uint32_t anchors;     /* the ops under it that would each be a layer: products, pools, norms and loops */
    uint32_t own_anchors; /* those directly in it, with a composite op counted once */
    bool names_op, holds_ops, has_own_ops, has_inner_layers, is_counted;
    struct group *latest; /* the last group that had this scope as its key */
};

typedef VEC(const struct node *) node_list;

/* A layer under construction. */
struct group {
    struct scope *key; /* NULL if it is held together by edges alone */
    node_list ops;     /* those that carry data */
    VEC(struct group *) inputs, users;
    enum role role; /* the greatest of its ops' */
    bool is_input, is_activated;
    uint32_t depth, place;
    uint64_t visit;
};

struct node_facts {
    const struct op_kind *kind;
    bool is_input;     /* of the model, and more than a switch such as `training` */
    bool carries_data; /* it depends on the values of such an input */
    bool is_needed, is_claimed;
    uint32_t data_uses;
    struct scope *scope;     /* the innermost one around it that is not the inside of an op */
    struct scope *composite; /* such as `batchnorm` or `Tensordot`, if it is part of one */
    struct group *group;
};

struct finder {
    const struct graph *graph;
    struct arena scratch;
    struct node_facts *facts;
    node_list order; /* the needed nodes that carry data, each after its inputs except in a loop */
    VEC(const struct output *) results;
    VEC(struct group *) groups; /* after groups_order, in the order in which they run */
    bool only_batch_is_unknown; /* in the inputs' shapes */
    bool has_variables;
    bool *is_counted;       /* for each body, whether its parameters are counted in a layer yet */
    struct map multiplying; /* the names of the functions that may hold a product */
};

static inline struct node_facts *facts_of(const struct finder *f, const struct node *n)
{
    return &f->facts[n - f->graph->bodies[0].nodes];
}

static inline const struct name *node_scoped_name(const struct node *n)
{
    return n->def->scoped_name ? n->def->scoped_name : n->name;
}

/* flow.c: fills in `order`, `results`, and the facts up to `data_uses`. */
void flow_trace(struct finder *f);
/* The node that gives an input, past copies of several tensors at once; NULL for a control edge. */
const struct node *flow_source(const struct node *n, size_t slot);
/* The same, but NULL unless it carries data. */
const struct node *flow_data_source(const struct finder *f, const struct node *n, size_t slot);

/* scopes.c: fills in `scope` and `composite`. */
void scopes_survey(struct finder *f);
bool scope_is_layer(const struct scope *s);
struct bytes scope_own_name(const struct scope *s);

/* groups.c */
void groups_form(struct finder *f);
void groups_order(struct finder *f);

/* describe.c: fills in the type and the details, once all else is known. */
void layer_describe(const struct finder *f, const struct group *g, struct layer *layer);
/* Appends sizes such as 3x3. With a mark, says one number if they agree, and nothing if that is 1. */
void details_add_sizes(struct buffer *out, const char *mark, const int64_t *sizes, size_t count);
void details_add_word(struct buffer *out, struct bytes word);

/* cost.c */
static inline uint64_t count_sum(uint64_t a, uint64_t b)
{
    return a + b < a ? UNKNOWN_COUNT : a + b;
}

/* These take and give UNKNOWN_COUNT. */
uint64_t count_product(uint64_t a, uint64_t b);
uint64_t count_quotient(uint64_t a, uint64_t b);
uint64_t count_of(struct shape shape);
uint64_t size_from_end(struct shape s, uint32_t back);
struct shape input_shape(const struct node *n, size_t slot);
/* With an unknown batch taken as 1. */
uint64_t elements_of_shape(const struct finder *f, struct shape s);
uint64_t elements_of_first_input(const struct finder *f, const struct node *n);
uint64_t elements_of_output(const struct finder *f, const struct node *n);
/* Of the first input times `right`, whose last two axes are swapped if `is_turned`. */
uint64_t matrix_multiply_adds(const struct finder *f, const struct node *n, struct shape right, bool is_turned);
uint64_t einsum_multiply_adds(const struct finder *f, const struct node *n);

void cost_survey_functions(struct finder *f);
uint64_t weight_parameters(const struct finder *f, const struct node *n);
/* The parameters held inside the functions that the op runs, except those that an earlier call has counted. */
uint64_t parameters_in_functions(const struct finder *f, const struct node *n);
uint64_t layer_multiply_adds(const struct finder *f, const struct layer *layer);

/* names.c: gives the layers, one for each group, their names and finds the shared prefix. */
void layers_name(const struct finder *f, struct layers *out);
