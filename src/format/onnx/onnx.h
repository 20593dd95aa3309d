/* ONNX models. Their reader is onnx_format, in format/graph_format.h. */
#pragma once

#include "format/detect.h"

enum match onnx_match(struct file_head *head);
bool onnx_is_model_path(const char *path);
