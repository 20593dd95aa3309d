/* What the modes about checkpoints share: reading the latest one of each run. */
#pragma once

#include "load/fetch/checkpoint.h"
#include "report/report.h"

/* A zeroed one is ready, once the report is loaded. */
struct checkpoint_cursor {
    struct weights weights;
    const struct name *run, *file;
    size_t read, failed, damaged;
    const struct map *skipped; /* runs and prefixes not to read, by name; may be NULL */
    struct map seen;           /* the index files already visited, by name */
    struct map latest;         /* the name of a group of checkpoints -> its latest */
    listed_checkpoints all;
    struct map listed; /* a path -> one of those */
    size_t next;
};

/* Frees the checkpoint before, and reads the next: a run's own, or else the one beside its graph. False at the end. */
bool report_next_checkpoint(const struct report *r, struct checkpoint_cursor *c);
