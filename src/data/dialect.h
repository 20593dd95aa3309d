/* Whose ops a graph has, and what follows from that. Code asks for a capability, and never compares dialects. */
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
    bool nodes_are_layers;     /* whose shapes and costs the importer has worked out */
    bool can_be_computed;      /* by graph/evaluate/ */
    bool lists_needs; /* a tensor with no value names the inputs that it depends on */
    bool has_plumbing;         /* ops that save, initialise and train the model, beside its own */
    bool names_its_ports;      /* people rely on those names, even where there are no signatures */
    bool marks_its_weights;    /* the importer says which constants are parameters */
    bool borrows_rules;        /* its constants, its calls and its folded ops go by TensorFlow's rules */
    bool spells_out_norms;     /* LayerNorm and RMSNorm may be written as arithmetic, with no name to tell */
    const char *version_label; /* goes before the graph's version, which may name its writer itself */
};

extern const struct dialect_info dialects[DIALECTS];
