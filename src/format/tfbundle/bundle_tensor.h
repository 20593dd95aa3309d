/* One tensor of a checkpoint, read from its shards only as elements are asked for. One thread uses it at a time. */
#pragma once

#include "format/tfbundle/bundle.h"

#include <stdatomic.h>

struct bundle_tensor;

/* `slice` is empty for all of it, or a part as a restore op spells it: "10 4 0,5:-" is five rows of ten. The bundle
 * must outlive the result. NULL on failure. Errors from here on name the file. */
struct bundle_tensor *bundle_tensor_open(const struct bundle *b, const struct bundle_entry *e, struct bytes slice,
                                         struct error *err);
void bundle_tensor_close(struct bundle_tensor *t);

const struct tensor *bundle_tensor_elements(const struct bundle_tensor *t);
/* Reads every piece that the elements come from, and checks its checksum. `cancelled` may be NULL. */
bool bundle_tensor_verify(struct bundle_tensor *t, const atomic_bool *cancelled, struct error *err);
