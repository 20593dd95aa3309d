/* TensorFlow Lite (LiteRT) models. */
#pragma once

#include "format/detect.h"
#include "format/graph_format.h"

enum match tflite_match(struct file_head *head);

extern const struct graph_format tflite_format;
