/* What one range of a log holds. Made on a worker and then handed to the main thread. */
#pragma once

#include "base/buffer.h"
#include "io/source.h"
#include "model/model.h"

/* The checksum of a few bytes that were read, to check later whether the file is still the same one. */
struct fingerprint {
    struct extent place;
    uint32_t crc;
};

typedef VEC(struct fingerprint) fingerprints;

struct batch {
    uint64_t start, end; /* of the records read; start is UINT64_MAX if a search for the first found none */
    bool at_tail;        /* `end` is as far as the file can be read for now */
    uint64_t records;
    struct log_facts facts; /* those found in this range */
    bool has_all_facts;     /* if true, a zero in `facts` clears that fact; if false, it leaves the fact unchanged */
    name_list notes;
    const struct name *notice; /* a remark on the tail that is not damage; may be NULL */
    series_blocks blocks;
    series_datums datums;
    struct buffer state; /* the format's own */
    damage_list damage;
    struct damage damaged_tail;     /* cause is NULL if there is none */
    struct fingerprint first, last; /* of the first and last checked records; empty if there are none */
    fingerprints damage_prints;
    /* For a file that holds several runs: a batch for each that has new data, identified by run_id. */
    VEC(struct batch *) parts;
    const struct name *run_id;
    bool is_writer;      /* it is no run, but another writer of the file's run */
    bool starts_over;    /* it starts at offset 0 whatever was asked, and replaces all that was read before */
    bool changes_unseen; /* what a read gives may change while the file's stamp does not */
    bool may_be_console; /* a table's reader has skipped lines that a job may have printed */
    double settles_in;   /* if not 0: reread after this many seconds, when an unchanged tail counts as final */

    /* If not 0: reread from the start at this file size, at which apparent damage may be a whole record. */
    uint64_t doubt_until;
};

/* Notes the damage, and takes fingerprints of up to `sample_bytes` at each end of its first `judged_len` bytes. */
void batch_add_damage(struct batch *b, struct source *source, struct extent place, const char *cause,
                      uint64_t judged_len, uint64_t sample_bytes);
/* Ends the batch at the file's tail, which is damaged unless `cause` is NULL. */
void batch_end_at_tail(struct batch *b, struct source *source, struct extent tail, const char *cause);
/* Moves the parts that the model needs into a file_batch for a message, and updates *status from the batch. */
struct file_batch batch_hand_over(struct batch *b, struct log_status *status);
void batch_free(struct batch *b);
