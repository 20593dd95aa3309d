/* safetensors: the length of a JSON header, the header, and the tensors' bytes. */
#pragma once

#include "format/detect.h"
#include "format/raw/raw_tensor.h"

#include <json-c/json.h>

extern const struct weights_format safetensors_format;

bool safetensors_starts(struct source *source);
enum match safetensors_match(struct file_head *head);

/* Reads a header, or an index of shards, within the limits on those. Free *out with json_object_put. */
bool safetensors_read_json(struct source *source, struct extent place, json_object **out, struct error *err);
