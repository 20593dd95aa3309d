/* One tensor of a TensorFlow checkpoint, read from its shards only as elements are asked for. These are the `open`,
 * `verify` and `close` of struct weights_format. */
#pragma once

#include "format/tfbundle/bundle.h"

struct weights_reader *bundle_tensor_open(const struct weights *w, const struct weights_entry *e, struct bytes slice,
                                          struct error *err);
bool bundle_tensor_verify(struct weights_reader *r, const atomic_bool *cancelled, struct error *err);
void bundle_tensor_close(struct weights_reader *r);

char *bundle_tensor_place(const struct weights *w, const struct weights_entry *e, size_t piece, struct extent *out);

/* Reads the `slice` of struct weights_format into two arrays. `start` is zeroed beforehand. */
bool bundle_parse_slice(struct shape whole, struct bytes slice, int64_t *start, int64_t *sizes);
