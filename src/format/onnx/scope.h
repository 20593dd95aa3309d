/* A graph or a function while it is imported. All its nodes are declared first, and then connected. */
#pragma once

#include "format/onnx/importer.h"

/* The value that a name refers to. */
struct onnx_value {
    enum { FROM_NODE, FROM_ARGUMENT, LEFT_OUT } from;
    uint32_t position, output;
    struct value_type type;
};

/* The values that one node's subgraphs use from enclosing scopes. */
struct captures {
    VEC(const struct name *) names;
    struct map places; /* a name -> its place among those, as a uint32_t */
};

struct onnx_scope {
    struct importer *im;
    struct onnx_scope *outer;  /* NULL for the model's graph, and for a function */
    struct captures *captures; /* likewise */
    struct attrs passed;       /* by the caller of the function that this is, or lies in */
    struct attrs defaults;     /* of that function */
    uint32_t version;
    struct map values; /* name -> struct onnx_value */
    struct map stated; /* name -> Pb__OnnxType */
    VEC(struct node_def) nodes;
    VEC(struct output_def) arguments;
};

/* A function, and the types that it gives. */
struct made_body {
    struct function_def def;
    struct value_type *result_types;
};

/* A node that is being connected. */
struct joint {
    struct onnx_scope *scope;
    struct node_def *node;
    VEC(struct edge_def) inputs;
    VEC(struct value_type) types; /* of those */
    struct captures captures;
    VEC(struct made_body) graphs;
};

void scope_free(struct onnx_scope *s);
void scope_define(struct onnx_scope *s, const struct name *name, struct onnx_value value);
const struct onnx_value *scope_find(const struct onnx_scope *s, const struct name *name);
/* All of the scope's nodes and own arguments must have been declared. */
struct edge_def scope_edge_from(struct onnx_scope *s, const struct name *name, struct value_type *type);
const struct name *onnx_body_name(struct importer *im, const struct name *owner, const struct name *key);
size_t less_trailing_gaps(const ProtobufCBinaryData *names, size_t count);
void scope_declare_node(struct onnx_scope *s, const Pb__OnnxNode *m, size_t index);
/* The graph's nodes come first among the scope's. */
void scope_declare_graph(struct onnx_scope *s, const Pb__OnnxGraph *m);
void scope_declare_argument(struct onnx_scope *s, struct output_def argument, struct value_type type, bool is_left_out);
/* Its arguments are added by scope_finish_body. */
struct made_body scope_start_body(struct onnx_scope *s, const struct name *name, const ProtobufCBinaryData *results,
                                  size_t count);
/* `outer` is the scope that the captures are from. */
void scope_finish_body(struct onnx_scope *outer, struct function_def f, const struct captures *captures);

/* functions.c */
/* NULL if the op is not a function of the model, or a limit is reached. */
const struct made_body *joint_callee(struct joint *j, struct attrs passed);

/* bodies.c */
void scope_connect(struct onnx_scope *s, Pb__OnnxNode *const *nodes, size_t count);
