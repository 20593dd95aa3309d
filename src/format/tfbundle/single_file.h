/* The checkpoints that TensorFlow wrote before 2017: one table, or one for each shard, that holds a list of contents
 * under the empty key and then the tensors themselves. They are listed through tfbundle_format. */
#pragma once

#include "checkpoint.pb-c.h"
#include "format/weights_format.h"
#include "io/source.h"

/* An entry's `location` is an array of these. */
struct single_file_piece {
    const char *path;
    const Pb__BundleEntry__Slice *slice;
};

extern const struct weights_format single_file_format;

/* Distinguishes such a table from a bundle's index. */
bool single_file_detect(struct source *source);
/* Whether an incomplete file starts like such a table. */
bool single_file_starts(struct source *source);

struct weights_reader *single_file_open(const struct weights *w, const struct weights_entry *e, struct bytes slice,
                                        struct error *err);
bool single_file_verify(struct weights_reader *r, const atomic_bool *cancelled, struct error *err);
void single_file_close(struct weights_reader *r);
