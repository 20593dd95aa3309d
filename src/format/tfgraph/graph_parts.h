/* Node, op and function messages as plain values. */
#pragma once

#include "data/graph_def.h"
#include "format/proto/message.h"
#include "graph.pb-c.h"

struct converter {
    struct arena *arena; /* where the results live; they borrow nothing from the messages */
    struct map names;
    bool name_too_long; /* one was, and has been cut at the limit */
    size_t port_bytes;  /* in the keys of signatures' ports; past LIMIT_MADE_NAME_BYTES, no more are taken */
};

const struct name *convert_name(struct converter *c, ProtobufCBinaryData text);
struct node_def convert_node(struct converter *c, const Pb__Node *message);
struct op_def convert_op(struct converter *c, const Pb__Op *message);
struct function_def convert_function(struct converter *c, const Pb__Function *message);
