/* Entries that are read and decoded on workers when they are shown, and kept within a bound. Main thread only. */
#pragma once

#include "base/arena.h"
#include "data/logged_value.h"
#include "ui/task.h"
#include "ui/ui_state.h"

/* Beyond what is on screen, for each view. */
enum { MOST_CACHE_BYTES = 16 << 20, MOST_CACHE_ENTRIES = 256 };

/* All that a decoded result depends on. */
struct entry_key {
    struct entry_ref ref;
    struct entry_ref other;     /* a second entry, if it has a path */
    size_t size;                /* defined by the view, such as a width */
    bool plain;                 /* also defined by the view */
    const struct name *pattern; /* to search for, or NULL */
};

struct cached_entry {
    struct task task;
    struct entry_key key;
    const struct entry_decoder *kind;
    const struct name *run, *tag;

    void *content; /* NULL if it failed */
    struct error error;
    struct arena arena;
    size_t other_bytes; /* that the content holds outside the arena */

    uint64_t asked, frame; /* when it was last wanted, and last returned */
    double started_at;     /* clock_steady time */
    double retry_at;       /* clock_steady time, if the file could not be read; else 0 */
    bool retried;
};

struct entry_decoder {
    /* On a worker. Returns the content, or NULL with the entry's error set. `values` are those of the key's entries,
     * and last only for the call. */
    void *(*decode)(struct cached_entry *p, const struct logged_value values[2]);
    void (*release)(void *content); /* may be NULL */
};

struct entry_cache {
    const struct entry_decoder *kind;
    struct ui_state *ui;
    VEC(struct task *) tasks;
    uint64_t asks, frame;
};

/* Cancels reads for what has left the screen, and forgets the oldest if there are too many. What entry_cache_get
 * returns lasts until the next call of this. */
void entry_cache_start_frame(struct entry_cache *c);
/* The entry for the key, once it is decoded. For a moment before, it gives the last one of the same series, so that the
 * screen does not flicker, or else NULL. A series has one read under way at a time, so holding a key down builds up no
 * queue. */
const struct cached_entry *entry_cache_get(struct entry_cache *c, const struct series *s, const struct entry_key *key);

/* If the entry is NULL or has failed, says so in the area and returns true. */
static inline bool cached_entry_explain_absence(const struct cached_entry *p, struct area a)
{
    if (!p)
        draw_message(a, FAINT, "Reading…");
    else if (!p->content)
        draw_message(a, BAD, "%s", p->error.text);
    return !p || !p->content;
}
