/* The histories of the histogram series last shown. Each is read on a worker a batch at a time, and afterwards only
 * for the entries that are new. Main thread only. */
#pragma once

#include "query/entries.h"
#include "query/histogram/histogram_history.h"
#include "ui/task.h"

/* The history of a range of entries in one series. */
struct cached_history {
    const struct name *run, *tag;
    uint64_t first, end; /* entries; the end may be yet to come */
    struct histogram_history history;

    struct chain_mark mark;
    struct task *reading;
    uint64_t asked;
};

enum { MOST_HISTORIES = 8 };

/* A zeroed one is empty. */
struct history_cache {
    struct cached_history kept[MOST_HISTORIES];
    uint64_t asks;
};

/* As much as has been read; reading goes on for as long as it is asked for. The result lasts through the next call. */
const struct cached_history *history_cache_get(struct history_cache *all, struct pool *pool, const struct series *s,
                                               uint64_t first, uint64_t end);
