/* Reads one piece of an event file into a batch. Runs on a worker and touches nothing shared. */
#pragma once

#include "format/batch.h"
#include "io/source.h"

#include <stdatomic.h>

struct piece {
    const struct log_file *file;
    uint64_t from, to; /* takes the records that start in this range */
    bool search;       /* `from` may be in the middle of a record */
    bool verify;       /* check even the payloads that are only indexed */
    plugin_notes known;
};

/* A failed read leaves its reason in the source, and in the batch what came before it. */
void piece_read(const struct piece *piece, struct source *source, const atomic_bool *cancelled, struct batch *out);
