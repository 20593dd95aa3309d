/* Keras's description of a model, as a graph with a node for each call of a layer. */
#pragma once

#include "data/fixed_shape.h"
#include "format/detect.h"
#include "format/graph_format.h"
#include "format/weights_format.h"
#include "format/zip/zip.h"

/* As a graph_format's read_logged. */
bool keras_read_json(struct bytes json, graph_defs *out, struct error *err);
/* The same, with these shapes for its inputs. */
bool keras_read_fixed(struct bytes json, const fixed_shapes *shapes, graph_defs *out, struct error *err);

/* keras_file.c: the zip archive that Keras saves, and the HDF5 files that it saved before, and saves weights in. */
enum match keras_match(struct file_head *head);
/* A file that is found in a directory must be Keras's, since data sets come in HDF5 too. */
enum match keras_match_weights(struct file_head *head);
bool keras_read_config(struct source *source, const struct zip *z, struct buffer *out, struct error *err);

extern const struct weights_format keras_weights_format;
