/* A file that is not a log, such as a graph or a checkpoint. The model knows only where it is; it is read on demand. */
#pragma once

#include "base/name.h"
#include "base/vec.h"
#include "model/format_ref.h"
#include "model/host.h"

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

    /* Set by the model. */
    const struct host *host;
    const struct name *owner; /* the run whose job saved it; NULL if that is not known */
};

/* An asset that holds weights, with what its name says and what was measured of it. */
struct listed_checkpoint {
    struct asset asset;
    /* The name shared by the checkpoints that follow one another: that of their directory, or if each has a numbered
     * directory to itself, of the one above that. */
    const struct name *group;
    uint8_t folders_up; /* how many directories above the file that numbered one is; 0 if there is none */
    bool has_step, counts_epochs;
    int64_t step;

    /* See query/runs/best_checkpoint.h. */
    const struct name *metric; /* NULL if it has no score */
    double score;
    bool is_best;
};

typedef VEC(struct listed_checkpoint) listed_checkpoints;
