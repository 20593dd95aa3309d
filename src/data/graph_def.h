/* A graph as its file states it, before names are resolved: what format/ makes and graph/graph.h links. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"
#include "data/attr.h"

struct node_def {
    const struct name *name, *op;
    const struct name *device; /* NULL if there is none */
    const struct bytes *inputs;
    size_t input_count;
    struct attrs attrs;
};

/* One named argument of an op, which may stand for several tensors. Each attribute's name may be NULL. */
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

struct function_def {
    struct op_def signature;
    const struct node_def *nodes;
    size_t node_count;
    const struct bytes *results; /* for each output of the signature, the tensor that it returns */
};

/* An input or output of a SavedModel's signature. */
struct port_def {
    const struct name *signature, *key, *tensor;
    enum dtype dtype;
    struct shape shape;
    bool is_output;
};

enum dialect { DIALECT_TENSORFLOW, DIALECT_KERAS };

/* A zeroed one is empty. */
struct graph_def {
    struct arena arena;
    enum dialect dialect;
    int32_t producer;
    const struct name *label;   /* tells it from others in its file; may be NULL */
    const struct name *version; /* of the writer; may be NULL */
    VEC(struct node_def) nodes;
    VEC(struct function_def) functions;
    VEC(struct port_def) ports;
    struct map ops;       /* name -> const struct op_def */
    struct map trainable; /* the names of the variables that are, if the file says */
    bool lists_trainable;
};

typedef VEC(struct graph_def) graph_defs;

static inline void graph_def_free(struct graph_def *g)
{
    arena_free(&g->arena);
    VEC_FREE(&g->nodes);
    VEC_FREE(&g->functions);
    VEC_FREE(&g->ports);
    map_free(&g->ops);
    map_free(&g->trainable);
}
