/* The sorted table of keys and values, in LevelDB's layout, that a checkpoint's index is. */
#pragma once

#include "io/source.h"

/* Both are valid only during the call. */
typedef void sstable_visitor(void *context, struct bytes key, struct bytes value);

/* Where a value lies. A table may hold gigabytes in a block, so none that is stored plainly is read whole. */
struct sstable_value {
    struct extent place; /* in `expanded` if that is not empty, and otherwise in the file */
    struct buffer expanded;
    struct extent block;
};

bool sstable_detect(struct source *source);
/* Visits the entries in the file's order. A damaged block costs only its own entries. False, with the first thing that
 * went wrong, if any were missed. */
bool sstable_read(struct source *source, sstable_visitor *visit, void *context, struct error *err);

/* False if the key is not there, or cannot be reached. Free out->expanded in any case. */
bool sstable_find(struct source *source, struct bytes key, struct sstable_value *out, struct error *err);
/* Checks the block of a value that was found, in bounded memory. */
bool sstable_verify(struct source *source, struct extent block, struct error *err);
