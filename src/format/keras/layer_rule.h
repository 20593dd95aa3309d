/* What a call of one of Keras's own layers gives and costs, worked out from its options. */
#pragma once

#include "data/geometry.h"
#include "format/keras/config.h"

enum { MOST_RESULTS = 6 }; /* of a Bidirectional LSTM that merges nothing and returns its states */

struct operand {
    struct dims dims;
    enum dtype dtype;
    const char *keyword; /* empty if it is passed by position */
};

struct layer_call {
    struct rule_book *book;
    json_object *layer;
    const struct operand *in; /* at least one, and no masks */
    size_t in_count;
    int depth;              /* of the models and wrappers around it */
    json_object *arguments; /* of the call, with any constants; may be NULL */

    /* The rest start zeroed. The counts are sizes as in data/dims.h. */
    struct dims out[MOST_RESULTS];
    enum dtype dtype;
    int64_t trainable, untrainable, multiply_adds;
};

/* What the calls in one file share. It starts zeroed but for the last two; free `rules` with map_free. */
struct rule_book {
    struct map rules;
    size_t steps;
    bool is_too_deep;
    /* Fills in a call of a model, for the wrappers that take one. */
    void (*run_model)(void *context, struct layer_call *c);
    void *context;
};

/* Fills in the call. Nothing is known of a class that Keras does not ship. */
void layer_rule_apply(struct layer_call *c);

/* The rest is for the rules. */

struct layer_rule {
    const char *classes;                 /* separated by spaces; `#D` stands for 1D, 2D and 3D */
    void (*apply)(struct layer_call *c); /* NULL if it has no weights and its shape is not worked out */
    /* An option that it always has. Old files do not say whose a class is, and people reuse these names. */
    const char *mark;
    bool changes_type;
};

/* Each ends with a zeroed row. */
extern const struct layer_rule keras_plain_rules[], keras_spatial_rules[], keras_sequence_rules[], keras_op_rules[];

/* Applies a layer that `c` wraps to an input of that shape. */
void layer_rule_apply_inner(const struct layer_call *c, json_object *layer, struct dims input,
                            struct layer_call *inner);
void layer_call_add_cost(struct layer_call *c, const struct layer_call *part);
void layer_call_give_up(struct layer_call *c);
/* Adds a matrix of weights that is applied at `positions` positions, and its bias if the layer uses one. */
void layer_call_project(struct layer_call *c, int64_t positions, int64_t from, int64_t to);
/* The 2 of Conv2D; 0 if the class has no such number. */
int layer_spatial_rank(json_object *layer);
/* With an unknown batch taken as 1. */
int64_t elements_in_batch(struct dims d);
/* The same, leaving out the last axis. */
int64_t positions_in_batch(struct dims d);
