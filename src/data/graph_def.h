/* A graph in terms that suit any format: what an importer in format/ makes, and graph/graph.h links. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"
#include "data/attr.h"
#include "data/op_traits.h"

/* One named argument of an op, which may expand to several tensors. Each attribute's name may be NULL. */
struct arg_def {
    const struct name *name, *type_attr, *number_attr, *type_list_attr;
    enum dtype type;
    bool is_ref;
    struct shape shape; /* these two for a function's inputs */
    struct handle {
        enum dtype dtype; /* of the variable behind a resource */
        struct shape shape;
    } handle;
};

struct op_def {
    const struct name *name;
    const struct arg_def *inputs, *outputs;
    size_t input_count, output_count;
    struct attrs defaults;
};

#define UNRESOLVED UINT32_MAX

/* Where an input of a node, or a result of a function, comes from. */
struct edge_def {
    struct bytes written; /* as in the file, followed by a NUL; shown if it is unresolved */
    uint32_t node;        /* an index into the same body's nodes followed by its arguments; or UNRESOLVED */
    uint32_t output;      /* of that node; UNRESOLVED for a control edge, or if the file does not show which */
    bool is_control;
};

struct output_def {
    const struct name *name; /* NULL if it is named by its node's name and its index */
    struct shape shape;
    enum dtype dtype;
    const struct quantization *quantization; /* may be NULL */
};

/* What a node holds and costs, where only its importer knows. Each may be UNKNOWN_COUNT. */
struct layer_counts {
    uint64_t parameters, trainable, multiply_adds;
};

struct node_def {
    const struct name *name, *op;
    const struct name
        *scoped_name;          /* under the modules that it is from, where `name` does not show them; may be NULL */
    const struct name *device; /* NULL if there is none */
    const struct op_def *signature; /* NULL for an op that is not known */
    struct op_traits traits;
    const struct layer_counts *counts; /* may be NULL */
    struct edge_def *inputs;
    struct output_def *outputs;
    uint32_t input_count, output_count;
    struct attrs attrs;
    struct handle variable;  /* for OP_VARIABLE */
    uint32_t op_version;     /* where an op's meaning depends on one; 0 if it is not known */
    uint32_t captured_count; /* how many of its last inputs its functions capture implicitly */
    /* For a held variable. */
    bool holds_parameters;      /* it is a weight, not a shape, axis or scale */
    bool is_folded;             /* it is a mask, or something else that the exporter computed */
    uint8_t weights_in_element; /* if several are packed in each; else 0 */
};

struct function_def {
    struct op_def signature;
    struct node_def *nodes;
    size_t node_count;
    struct output_def *arguments; /* one for each input of the signature */
    struct edge_def *results;     /* one for each output of the signature */
};

/* An input or output of the model, as the file declares it. */
struct port_def {
    const struct name *signature, *key; /* NULL in every port of a format that has no signatures */
    const struct name *tensor;
    enum dtype dtype;
    struct shape shape;
    bool is_output;
};

/* A zeroed one is empty. */
struct graph_def {
    struct arena arena;
    enum dialect dialect;
    int32_t producer;
    const struct name *label;   /* distinguishes it from others in its file; may be NULL */
    const struct name *version; /* TensorFlow's, or in other dialects the writer's name and version; may be NULL */
    bool has_weights_apart;     /* its file has weights that no node stands for, and opens as a checkpoint */
    struct bytes config;        /* the JSON that a Keras model is made from */
    VEC(struct node_def) nodes;
    VEC(struct function_def) functions;
    VEC(struct port_def) ports;
    struct map ops;       /* name -> const struct op_def */
    struct map trainable; /* the names of the trainable variables, if the file says */
    bool lists_trainable;
    struct error warning; /* which limit it ran into */
    /* A few bytes of a file can declare a huge graph, so limits apply. This is how much of each has been used. */
    struct graph_cost {
        size_t tensors, steps, name_bytes;
    } spent;
};

typedef VEC(struct graph_def) graph_defs;

void graph_def_free(struct graph_def *g);
/* Gives the node `count` outputs of unknown type. Past the limits, it gives none and sets the graph's warning. */
void graph_def_add_outputs(struct graph_def *g, struct node_def *n, size_t count);
/* Nodes for inputs and weights that a format stores only as tensors. Each has one output, which shares its name. A held
 * variable is one whose value is in the graph's file, or beside it: it is a constant too, and `value` must be in the
 * graph's arena. */
struct node_def graph_def_input(struct graph_def *g, const struct name *name, struct handle type);
struct node_def graph_def_held(struct graph_def *g, const struct name *op, const struct name *name,
                               const struct tensor *value);
void graph_cost_add(struct graph_cost *total, struct graph_cost more);
/* Whether a file whose graphs have cost `total` may have another. Many graphs must not multiply the limits. */
bool graph_cost_allows_more(struct graph_cost total, struct error *err);

/* An attribute of the node, or else its op's default. */
const struct attr *node_def_attr(const struct node_def *n, const char *key);
const union attr_item *node_def_item(const struct node_def *n, const char *key, enum attr_kind kind, size_t index);
/* The value of a constant; NULL for any other node. */
const struct tensor *node_def_constant(const struct node_def *n);
/* How many tensors an argument of the node's op expands to. False if the node does not say. */
bool node_def_arg_count(const struct node_def *n, const struct arg_def *arg, size_t *count);
/* Where a named input or output starts among the node's. False if that is not known. */
bool node_def_arg_start(const struct node_def *n, bool is_output, struct bytes arg, size_t *start, size_t *count);
