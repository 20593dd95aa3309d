/* The sorted table of keys and values, in LevelDB's layout, that a checkpoint's index is. */
#pragma once

#include "format/source.h"

/* Both are valid only during the call. */
typedef void table_visitor(void *context, struct bytes key, struct bytes value);

bool table_detect(struct source *source);
/* Visits the entries in the file's order. A damaged block costs only its own entries. False, with the first thing that
 * went wrong, if any were missed. */
bool table_read(struct source *source, table_visitor *visit, void *context, struct error *err);
