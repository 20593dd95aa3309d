/* A short notation for ONNX models. tests/data/graphs/onnx_shapes.txt describes it. */
#pragma once

#include "base/buffer.h"

/* Appends the model's file. Any text gives one. */
void onnx_sketch_write(struct buffer *out, struct bytes sketch);
