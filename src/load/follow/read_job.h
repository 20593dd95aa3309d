/* One read of a range of a log, on a worker. The first of a round is a probe, which finds out what to read. */
#pragma once

#include "base/pool.h"
#include "format/log_format.h"

/* How far a file has been read, and how to tell whether that still holds. A zeroed one is at the start. */
struct position {
    struct file_stamp stamp;
    uint64_t offset, doubt_until;
    bool compressed;
    struct fingerprint first, last;
    fingerprints damage_prints;
    struct buffer state; /* the format's */
};

struct position position_copy(const struct position *p);
/* Moves past a batch that starts at the position. Leaves the state alone. */
void position_advance(struct position *p, const struct batch *batch);
void position_free(struct position *p);

/* NFS moves a file's time when its data is flushed, with no change to read. So a file that was modified without
 * growing is read anew only after staying so for a second per this many bytes. */
enum { SUSPECT_BYTES_PER_SECOND = 4 << 20 };

struct read_job {
    struct job job;
    struct follower *follower;
    const struct log_format *format;
    struct log_range range;
    struct position before;
    uint64_t probe_bytes; /* not 0 in a probe, which chooses its own range: how much is worth a read of its own */
    bool anew;            /* asked of the probe, or found necessary by it */
    bool returned;

    /* Results. */
    struct file_stamp stamp; /* that the probe found */
    bool compressed, suspect;
    struct batch batch;
    struct error error;
};

void read_job_run(struct job *job);
void read_job_free(struct read_job *j);
