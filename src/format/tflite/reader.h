/* What the parts of the TFLite importer share. */
#pragma once

#include "data/graph_def.h"
#include "format/tflite/flatbuffer.h"
#include "format/tflite/schema.h"

struct lite_subgraph {
    struct flat_table table;
    const struct name *name;    /* which no other has */
    bool is_entry;              /* it is the first, or a signature runs it */
    struct output_def *tensors; /* once it is imported at the top level; one that no node gives has no name */
    uint32_t tensor_count;
};

struct lite_reader {
    struct flatbuffer fb;
    struct graph_def graph;
    struct flat_vector codes, buffers, outside_files;
    struct map outside_buffers; /* an id -> struct flat_table */
    VEC(struct lite_subgraph) subgraphs;
    struct map traits;
    size_t spent; /* of LIMIT_TFLITE_BYTES */
};

/* tensors.c */

/* Counts memory that is about to be used. False, with a fault, past the limit. */
bool lite_afford(struct lite_reader *r, uint64_t bytes);
/* Empty if it is absent. */
const struct name *lite_text(struct lite_reader *r, struct flat_table t, unsigned field);
enum dtype lite_dtype(int64_t number);
/* With the name that the file gives it, which may be empty or taken. */
struct output_def lite_tensor(struct lite_reader *r, struct flat_table tensor);
/* Where the elements of a constant are, without reading any but a few; NULL for any other tensor. */
const struct tensor *lite_constant(struct lite_reader *r, struct flat_table tensor, const struct output_def *type);

/* operators.c: sets the node's op, its traits and its attributes, with room for one more. */
struct attr *lite_operator(struct lite_reader *r, struct flat_table op, struct node_def *n);

/* subgraph.c */

/* The top level, or a function, in the making. */
struct lite_body {
    VEC(struct node_def) nodes;
    struct map tensor_names, op_names;
    struct map weights; /* a buffer's number -> the first tensor in it */
    struct arena scratch;
};

void lite_add_entry(struct lite_reader *r, struct lite_subgraph *s, struct lite_body *top);
void lite_add_function(struct lite_reader *r, const struct lite_subgraph *s);
void lite_body_free(struct lite_body *b);

/* tensors.c: notes the buffers that the model keeps in other files. */
void lite_index_outside(struct lite_reader *r, struct flat_table model);
