/* A file that is not a log, such as a graph or a checkpoint. The model knows only where it is; it is read on demand. */
#pragma once

#include "base/name.h"
#include "model/format_ref.h"

enum asset_kind {
    ASSET_NONE,
    ASSET_SAVED_MODEL,
    ASSET_META_GRAPH,
    ASSET_GRAPH,
    ASSET_CHECKPOINT, /* an index, or when given as a PATH also a data shard or a `checkpoint` file */
    ASSET_RECORDS,
    ASSET_KINDS,
};

struct asset {
    const struct name *path;
    const struct name *run; /* the name that a run in its directory has, or would have */
    enum asset_kind kind;
    double modified;
    uint64_t revision; /* changes with the file */
    struct format_ref format;
};
