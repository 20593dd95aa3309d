/* A graph with its names resolved: nodes, the tensors that they give, and edges both ways. A worker builds it, and
 * from then on it never changes, so any thread may read it. */
#pragma once

#include "data/graph_def.h"

/* What a node is for, when that is not the model itself. */
enum plumbing {
    PLUMBING_NONE,
    PLUMBING_SAVER,
    PLUMBING_INITIALIZER,
    PLUMBING_TRAINING,
    PLUMBING_SUMMARY,
    PLUMBING_CAPTURE,
    PLUMBINGS
};

enum shape_source {
    SHAPE_STATED,      /* by the file, or not known at all */
    SHAPE_INFERRED,    /* at least in part; `other_shape` is what the file states, if anything */
    SHAPE_IN_CONFLICT, /* it is the stated one, and `other_shape` is the inferred one */
};

/* A tensor. */
struct output {
    struct node *node;
    const struct name *name; /* NULL if it is named `node:index` */
    struct shape shape;
    const struct shape *other_shape;
    enum shape_source shape_source;
    uint32_t index;
    enum dtype dtype;
    bool is_input, is_output; /* of the model */
};

struct edge {
    struct node *from;     /* NULL if no node has the name */
    struct output *tensor; /* NULL for a control edge, or if the file does not show which output is meant */
    struct node *to;       /* NULL for a function's result */
    struct bytes written;  /* as in the file */
    uint32_t slot;         /* which input of `to`, or which result */
    bool is_control;
};

struct node {
    const struct name *name, *op;
    const struct node_def *def;     /* NULL for a function's argument, which is a tensor with no op */
    const struct op_def *signature; /* NULL for an op that is not known */
    struct op_traits traits;
    struct body *body;
    const struct node *origin; /* itself, unless its graph is from graph_inline */
    struct edge *inputs, **consumers;
    struct output *outputs;
    uint32_t input_count, consumer_count, output_count;
    uint32_t argument; /* an argument's position */
    enum plumbing plumbing;

    bool is_variable, is_trainable, is_saved;
    struct handle variable;            /* of a variable, or of the one behind an argument */
    const struct name *checkpoint_key; /* what the graph's own restore op loads into it; may be NULL */
    uint64_t parameters;               /* its share of the model's parameters */
};

/* The top level, or a function. */
struct body {
    const struct name *name; /* NULL at the top level */
    const struct function_def *def;
    struct node *nodes; /* in natural order */
    size_t node_count;
    struct node **arguments;
    struct edge *results;
    VEC(struct node *) callers;
    struct map nodes_by_name;
    struct map tensors_by_name; /* those with names of their own */
};

/* An op, or with `tensor` set one of its outputs. */
struct item {
    const struct node *node;
    const struct output *tensor;
};

/* An input or output of the model: one that the file declares, or else one judged from the edges. */
struct port {
    struct port_def def; /* `signature` and `key` are NULL in a bare graph */
    struct item item;    /* no node if the graph lacks it; no tensor for an op whose outputs are not known */
    bool is_likely;      /* an output that the file does not declare */
};

/* What a port outside any signature is for. */
static inline enum plumbing port_plumbing(const struct port *port)
{
    return !port->def.signature && port->item.node ? port->item.node->plumbing : PLUMBING_NONE;
}

struct graph {
    struct graph_def def;
    struct body *bodies; /* the top level, then the functions in natural order */
    size_t body_count, node_count, tensor_count;
    struct map bodies_by_name;
    VEC(struct port) ports;
    uint64_t parameters, trainable_parameters;
    bool has_uncounted_layers;
    size_t variable_count; /* that hold the parameters; 0 in a frozen graph, where constants do */
};

static inline const struct dialect_info *graph_dialect(const struct graph *g)
{
    return &dialects[g->def.dialect];
}

static inline bool graph_has_signatures(const struct graph *g)
{
    return g->def.ports.len && g->def.ports.at[0].signature;
}

/* Whether its file names its inputs and outputs, and people rely on those names. */
static inline bool graph_declares_ports(const struct graph *g)
{
    return graph_has_signatures(g) || (graph_dialect(g)->names_its_ports && g->def.ports.len);
}

/* Takes over the definition. */
struct graph *graph_link(struct graph_def *def);
void graph_free(struct graph *g);

/* By a tensor's own name, `op` or `op:1`. The node is NULL if there is none; the tensor is NULL if the name gives no
 * index, or a wrong one.
 */
struct item body_find(const struct body *body, struct bytes name);
void item_name(struct buffer *out, struct item item);
/* The tensor, or an op's output 0; NULL if there is none. */
const struct output *item_tensor(struct item item);
/* NULL if the tensor is NULL or has none. */
const struct quantization *tensor_quantization(const struct output *tensor);
/* A tensor's type, or for a variable's op that of the variable; otherwise unknown. */
struct handle item_type(struct item item);

/* An item of an attribute of the node, or else of its op's default. */
const union attr_item *node_item(const struct node *n, const char *key, enum attr_kind kind, size_t index);
/* NULL if the node has no such input, or it cannot be resolved. */
const struct output *node_input(const struct node *n, size_t slot);
/* The value of a Const; NULL for any other node. */
const struct tensor *node_constant(const struct node *n);

static inline bool node_has(const struct node *n, enum op_trait trait)
{
    return op_has(n->traits, trait);
}

static inline bool node_is(const struct node *n, const char *op)
{
    return n->op && name_is(n->op, op);
}

const char *plumbing_name(enum plumbing plumbing);
/* The function that the node passes its inputs to, in order; NULL if it is no plain call. */
const struct body *node_callee(const struct graph *g, const struct node *n);
/* The argument of a called function that an edge into the call arrives at; NULL if the node is no plain call. */
const struct node *edge_argument(const struct graph *g, const struct edge *e);
/* Follows a tensor back through copies, reads of variables and the arguments of plain calls, to where it is made. */
const struct output *tensor_origin(const struct output *tensor);
