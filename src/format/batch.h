/* What one range of a log holds. Made on a worker and then handed to the main thread. */
#pragma once

#include "base/buffer.h"
#include "model/log_facts.h"
#include "model/model.h"

struct batch_block {
    const struct name *tag, *plugin;
    enum series_kind kind;
    struct block *block;
};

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
    struct log_facts facts; /* that this range tells */
    note_list notes;
    const char *notice;             /* about the tail, though it is no damage; lives for good; may be NULL */
    VEC(struct batch_block) blocks; /* by tag; those of one series in file order */
    struct buffer state;            /* the format's own */
    damage_list damage;
    struct damage damaged_tail;     /* cause is NULL if there is none */
    struct fingerprint first, last; /* of the first and last checked records; empty if there are none */
    fingerprints damage_prints;
    /* For a file that holds several runs: a batch for each that has news, under its id. */
    VEC(struct batch *) parts;
    const struct name *run_id;
    bool starts_over;    /* it starts at 0 whatever was asked, and replaces all that was read before */
    bool changes_unseen; /* the file may change while its stamp does not */
    double settles_in;   /* if not 0: the seconds after which its end, if it stays so, means something else */

    uint64_t doubt_until; /* if not 0: what was taken for damage would be a whole record at this file size */
};

void batch_free(struct batch *b);
