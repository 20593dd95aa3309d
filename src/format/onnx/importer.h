/* The parts of the ONNX importer, and what they share. */
#pragma once

#include "data/graph_def.h"
#include "format/proto/wire.h"
#include "io/source.h"
#include "onnx.pb-c.h"

struct importer {
    struct graph_def *graph;
    struct source *source;
    struct arena scratch;
    struct map names, traits;
    struct map functions;  /* an op's name -> the model's Pb__OnnxFunction */
    struct map copies;     /* the hash of a call -> the copy of the function that serves it */
    struct map body_names; /* a name -> how often it has been wanted */
    size_t call_depth, copied_bytes;
};

/* A sequence, a map or an optional value is a variant. */
struct value_type {
    enum dtype dtype;
    enum dtype element; /* of the tensors in a variant */
};

/* onnx.c: reads the start of the field at *at, and moves that on to its payload. */
bool onnx_field_at(struct source *source, uint64_t *at, struct wire_field *f);

/* bodies.c */
void onnx_import_graph(struct importer *im, const Pb__OnnxGraph *graph, uint32_t version);

/* attrs.c */
const struct name *onnx_name(struct importer *im, ProtobufCBinaryData text);
/* Up to the first NUL, since attributes are sorted and found as C strings. */
const struct name *onnx_attr_key(struct importer *im, ProtobufCBinaryData text);
/* As in Conv, or outside ONNX's own set com.microsoft::FusedConv. */
const struct name *onnx_op_name(struct importer *im, ProtobufCBinaryData domain, ProtobufCBinaryData op,
                                ProtobufCBinaryData overload);
/* Of ONNX's own set of ops. */
uint32_t onnx_version_of(Pb__OnnxOpSet *const *sets, size_t count, uint32_t otherwise);
/* Leaves graphs to the caller, as an attribute of the kind ATTR_FUNCTION whose `*items` are not yet set. */
struct attr onnx_attr(struct importer *im, const Pb__OnnxAttr *m, union attr_item **items);
/* Gives the attribute the form that the rest of tftop expects of this op: a type for a type's number, and a tensor
 * called `value` for a constant. */
void onnx_attr_settle(struct importer *im, const struct name *op, struct attr *attr);

/* tensors.c */
enum dtype onnx_dtype(int64_t number);
struct value_type onnx_value_type(const Pb__OnnxType *m);
/* `is_input` keeps the names of sizes that a tool has made up. */
struct shape onnx_shape(const Pb__OnnxType *m, bool is_input, struct arena *arena);
const struct tensor *onnx_tensor(struct importer *im, const Pb__OnnxTensor *m);
const struct tensor *onnx_sparse_tensor(struct importer *im, const Pb__OnnxSparse *m);

/* op_types.c: the type of an output of an op that runs no graph, from those of its inputs. */
struct value_type onnx_output_type(const struct node_def *n, const struct value_type *inputs, size_t index);
/* Whether a variable that the op takes there is a weight; `otherwise` if that says nothing. */
bool onnx_takes_weight(const struct name *op, size_t slot, bool otherwise);
