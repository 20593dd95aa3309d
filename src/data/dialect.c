#include "data/dialect.h"

const struct dialect_info dialects[DIALECTS] = {
    [DIALECT_TENSORFLOW] = {.can_be_computed = true,
                            .lists_needs = true,
                            .has_plumbing = true,
                            .version_label = "TensorFlow "},
    [DIALECT_KERAS] = {.nodes_are_layers = true, .lists_needs = true, .version_label = ""},
    [DIALECT_ONNX] = {.names_its_ports = true,
                      .marks_its_weights = true,
                      .borrows_rules = true,
                      .spells_out_norms = true,
                      .version_label = ""},
    [DIALECT_TFLITE] = {.names_its_ports = true, .marks_its_weights = true, .borrows_rules = true, .version_label = ""},
};
