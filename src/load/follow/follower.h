/* Sends the messages for one log. Following it leaves a model in the same state as a fresh load does.
 *
 * Each round starts with a probe that decides between reading on and reading anew. A large file is then read as
 * pieces in parallel, each guessing where its first record starts; results are applied in file order, and a piece
 * whose guess was wrong is read again. Main thread only. */
#pragma once

#include "base/pool.h"
#include "format/log_format.h"
#include "io/spool.h"
#include "load/follow/successors.h"
#include "load/scan/scanner.h"
#include "model/model_message.h"

/* What all followers share. */
struct follow_context {
    struct message_sink sink;
    uint64_t files_added; /* and so the number of the last one */
    struct pool *pool;
    const struct spool *spool; /* may be NULL */
    uint64_t piece_bytes;
    bool verify, keep_following;
    uint32_t refused_sources;
    struct successors successors;
    size_t busy;                      /* followers in a round */
    uint64_t bytes_total, bytes_done; /* since all were last idle */
    double next_retry;                /* clock_steady time at which some follower wants follower_tick */
};

/* A file, as far as it has been read. */
struct followed_log {
    uint64_t number;
    const struct name *path;
    struct file_stamp stamp;
    enum log_source source;
    struct writer_claim claim;
    bool is_outside; /* see ROLE_OUTSIDE */
};

static inline uint64_t followed_log_key(const struct followed_log *log)
{
    return file_key(log->stamp.device, log->stamp.inode);
}

struct follower;

struct follower *follower_create(struct follow_context *context, const struct format *format,
                                 const struct file_change *found);
/* The file may have changed, and is now thought to be this long and last modified then. */
void follower_wake(struct follower *f, uint64_t size, double modified);
/* Looks again at a file whose last read failed or met damage, if it is time to. */
void follower_tick(struct follower *f, double now);
/* Looks for the changes that the file's stamp does not show. */
void follower_refresh(struct follower *f);
/* For a file that proves to be a job's output: reads it again as if it were a PATH, whatever its name. */
void follower_take_as_given(struct follower *f);
/* Reads the file again if this is news. `successor` may be NULL. */
void follower_set_successor(struct follower *f, const struct saved_state *successor);
/* False if it has not been read yet, or if whoever writes it is not thereby its run's process, as with a database. */
bool follower_describe(const struct follower *f, struct followed_log *out);
/* Sends MESSAGE_REMOVED for the file. The follower is freed once its jobs are back. */
void follower_remove(struct follower *f);
