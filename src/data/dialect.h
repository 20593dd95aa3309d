/* Which framework's ops a graph uses, and what that implies. Code asks for a capability, and never compares
 * dialects. */
#pragma once

#include <stdbool.h>

/* One op name means different things in each. */
enum dialect {
    DIALECT_TENSORFLOW, /* and the graphs that are logged for TensorBoard */
    DIALECT_KERAS,
    DIALECT_ONNX,
    DIALECT_TFLITE,
    DIALECTS
};

struct dialect_info {
    bool nodes_are_layers;     /* and the importer has computed their shapes and costs */
    bool can_be_computed;      /* by graph/evaluate/ */
    bool lists_needs;          /* a tensor with no value names the inputs that it depends on */
    bool has_plumbing;         /* it has ops to save, initialise and train the model, besides the model's own */
    bool names_its_ports;      /* users know its inputs and outputs by name, even without signatures */
    bool marks_its_weights;    /* the importer says which constants are parameters */
    bool borrows_rules;        /* its constants, its calls and its folded ops follow TensorFlow's rules */
    bool spells_out_norms;     /* LayerNorm and RMSNorm may be written as arithmetic, with no name to identify them */
    const char *version_label; /* printed before the graph's version; empty if that names its writer */
};

extern const struct dialect_info dialects[DIALECTS];
