/* How TensorFlow names a checkpoint's files: PREFIX.index, shards such as PREFIX.data-00000-of-00002, and a text file
 * called `checkpoint` that gives the latest prefix. */
#pragma once

#include "format/weights_format.h"

/* These two are the `locate` and `prefix` of struct weights_format. */
char *bundle_locate(const char *path, const struct format *content, struct error *note);
struct bytes bundle_prefix(const char *index);

bool bundle_is_temporary(const char *index);
