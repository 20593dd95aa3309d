/* Writes a binary GraphDef of float32 ops, one node at a time. */
#pragma once

#include "bench.h"

#include "data/dims.h"
#include "data/dtype.h"

#include <stdio.h>

/* Has `write` fill a file in the benchmark's directory. The caller removes the file and frees its path. */
char *graph_write(const struct bench *b, void (*write)(FILE *));

/* These add to a node, which starts as an empty buffer. */
void node_add_input(struct buffer *node, const char *name);
void node_add_text(struct buffer *node, const char *key, const char *text);
void node_add_list(struct buffer *node, const char *key, struct dims list);
void node_add_shape(struct buffer *node, struct dims shape);
void node_add_value(struct buffer *node, enum dtype dtype, struct dims shape, struct bytes content);
/* Leaves the buffer empty. */
void node_write(struct buffer *node, FILE *file, const char *name, const char *op);
