/* What one piece of an event file holds. Made on a worker and then handed to the main thread. */
#pragma once

#include "model/model.h"

struct batch_block {
    const struct name *tag, *plugin;
    enum series_kind kind;
    struct block *block;
};

/* Some writers name a tag's plugin only on its first value, which may lie in an earlier piece. A piece says what it
 * took each such plugin to be, so that it can be read again if that was wrong. NULL stands for scalars or no name. */
struct plugin_note {
    const struct name *tag;
    const struct name *assumed, *named;
    bool has_assumed, has_named;
};

typedef VEC(struct plugin_note) plugin_notes;

/* The checksum of a few bytes that were read, by which to tell later whether the file is still the same one. */
struct fingerprint {
    struct extent place;
    uint32_t crc;
};

typedef VEC(struct fingerprint) fingerprints;

struct batch {
    uint64_t start, end; /* of the records read; start is UINT64_MAX if a search for the first found none */
    bool at_tail;        /* `end` is as far as the file can be read for now */
    uint64_t records;
    VEC(struct batch_block) blocks; /* by tag; those of one series in file order */
    plugin_notes notes;
    damage_list damage;
    struct damage damaged_tail;     /* cause is NULL if there is none */
    struct fingerprint first, last; /* of the first and last checked records; empty if there are none */
    fingerprints damage_prints;
    uint64_t doubt_until; /* as in record_reader */
};

void batch_free(struct batch *b);
