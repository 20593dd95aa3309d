/* What a format of logs provides: it reads a range of a file into a batch. The follower decides what to read and when.
 *
 * What a format must remember between reads, such as a table's columns, is its state: plain bytes, which may hold
 * interned names but own no memory. The state is empty at the start of a file. */
#pragma once

#include "base/arena.h"
#include "data/logged_value.h"
#include "format/batch.h"
#include "io/source.h"
#include "model/entry.h"
#include "model/log_facts.h"

#include <stdatomic.h>

struct log_range {
    const struct name *path;
    const struct name *key;       /* for a file in a directory that its format owns, its name there; else NULL */
    const struct name *successor; /* see saved_at; may be NULL */
    bool is_given;                /* it was given as a PATH, so its content has already been checked */
    uint64_t from, to;            /* read the records that start in this range */
    bool is_sample;               /* the caller only wants to know whether the file is a log */
    uint32_t refused_sources;     /* by --from, as a SOURCE_BIT for each */
    bool is_complete;             /* nothing more can be written to the file */
    bool is_thorough;             /* leave no change for a later read to find */
    bool search;                  /* `from` may be in the middle of a record */
    bool verify;                  /* check even the payloads that are only indexed */
    struct bytes state; /* as earlier reads left it; with `search`, it may not yet reflect all the preceding ranges */
    const atomic_bool *cancelled;
};

enum log_growth {
    LOG_APPENDED,  /* reading continues from where the last read ended, unless what was read has changed */
    LOG_REWRITTEN, /* it is read whole after every change */
    LOG_QUERIED,   /* the format finds out from its state what is new; its batches start and end at 0 */
};

struct log_format {
    enum log_growth growth;
    struct log_traits traits;
    bool hides_run_name; /* the run's name may differ from the directory's, so --run cannot skip the file unread */
    /* Optional, on a worker. Called before a read from the start or of an entry. It may switch the source to inflating,
     * or replace its content. */
    bool (*prepare)(struct source *source);
    /* On a worker. Sets out->start, and leaves the new state in out->state. A failed read leaves its reason in the
     * source, and in the batch what came before it. */
    void (*read)(const struct log_range *range, struct source *source, struct batch *out);
    /* On any thread; needed if `read` only indexes some points. The value is allocated in the arena, except that a
     * graph's `encoded` bytes borrow from the source. The caller prefixes an error with the file and the offset. */
    bool (*read_entry)(const struct entry_ref *ref, struct source *source, struct arena *arena,
                       struct logged_value *out, struct error *err);
    /* Optional. Whether, from this state on, ranges can be read in parallel, each searching for its first record. */
    bool (*can_split)(struct bytes state);
    /* Optional; without it, the state that a read left replaces the file's. False, with nothing changed, if the read
     * assumed a state that has proved wrong, and must be done again. */
    bool (*merge_state)(struct buffer *state, struct bytes left);
    /* Optional. The name of the file's run, given that of its directory; not called for a PATH. Does no I/O. */
    const struct name *(*name_run)(const struct name *directory, const struct name *path);
    /* Optional. Files for which this gives the same name are one run if their projects agree, named after the first.
     * Does no I/O. */
    const struct name *(*identify_run)(const struct name *directory, const struct name *path);
    /* Optional, for files that each save all of a run so far. Orders those of one run, and is negative for one that
     * stands alone. Unless all is to be verified, each is then read with the path of its successor, if it has one that
     * is sound and no older, and may leave out what that repeats. Does no I/O. */
    int64_t (*saved_at)(const struct name *path);
    /* Optional. Changes the traits of a file that a walk has found. Does no I/O. */
    void (*adapt_traits)(const struct name *path, struct log_traits *traits);
};

/* A file that is unchanged for this long is assumed to be finished. A compressor buffers its output for longer. */
enum { LOG_QUIET_SECONDS = 60, COMPRESSED_QUIET_SECONDS = 600 };
/* A writer that buffers stops at a multiple of this, for any time. */
enum { LOG_WRITE_BLOCK = 4096 };

/* Whether a matching name is not enough, so that the content must show that the file is a log. */
static inline bool log_is_known_by_content(const struct log_format *format)
{
    return format->traits.source == SOURCE_NONE;
}

/* For `can_split`. */
/* Copies the fixed part with which a state begins. An empty state gives zeros. */
static inline void log_state_head(struct bytes state, void *out, size_t size)
{
    if (state.len)
        memcpy(out, state.data, size);
    else
        memset(out, 0, size);
}

static inline bool log_always_splits(struct bytes state)
{
    (void)state;
    return true;
}

static inline bool log_range_is_cancelled(const struct log_range *range)
{
    return range->cancelled && atomic_load_explicit(range->cancelled, memory_order_relaxed);
}

extern const struct log_format tfevents_format;
