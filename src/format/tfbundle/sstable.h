/* The sorted table of keys and values, in LevelDB's layout, that a checkpoint's index is. */
#pragma once

#include "io/source.h"

/* Both are valid only during the call. */
typedef void sstable_visitor(void *context, struct bytes key, struct bytes value);

bool sstable_detect(struct source *source);
/* Visits the entries in the file's order. A damaged block costs only its own entries. False, with the first thing that
 * went wrong, if any were missed. */
bool sstable_read(struct source *source, sstable_visitor *visit, void *context, struct error *err);
