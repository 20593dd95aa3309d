/* GGUF, the format of llama.cpp: metadata, a list of tensors, and then their elements. Versions 2 and 3. */
#pragma once

#include "format/detect.h"
#include "format/weights_format.h"

extern const struct weights_format gguf_format;

enum match gguf_match(struct file_head *head);
