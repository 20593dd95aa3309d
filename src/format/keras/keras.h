/* Keras's description of a model, as a graph with a node for each call of a layer. */
#pragma once

#include "format/detect.h"
#include "format/graph_format.h"

/* As a graph_format's read_logged. */
bool keras_read_json(struct bytes json, graph_defs *out, struct error *err);

/* keras_file.c: the zip archive that Keras saves. */
enum match keras_match(struct file_head *head);
extern const char keras_unread_text[];
