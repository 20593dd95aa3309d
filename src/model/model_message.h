/* The messages from the loader to the model. Nothing else changes the model's files, assets or problems.
 *
 * A message is a plain value. It refers to a file and to a format by number, and owns its lists. Its only pointers are
 * to names and blocks, whose contents are part of the value. load/remote/message_bytes.h serializes a message. */
#pragma once

#include "data/datum.h"
#include "model/asset.h"
#include "model/host.h"
#include "model/log_file.h"

/* A point of a kind that holds datums, such as a hyperparameter. */
struct series_datum {
    const struct name *tag;
    enum series_kind kind;
    int64_t step;
    double wall_time;
    struct datum value;
};

/* Both are in order of kind and tag, and within a series in file order. Provisional blocks follow all the others. */
typedef VEC(struct series_block) series_blocks;
typedef VEC(struct series_datum) series_datums;

/* Releases the blocks too. */
void series_blocks_free(series_blocks *blocks);

/* What is known of a log before it is read. The fields are as in struct log_file. */
struct log_origin {
    const struct name *path, *directory, *identity;
    bool is_part;
    struct log_traits traits;
    struct format_ref format;
};

/* The parts of a log's state that are replaced rather than appended to. The fields are as in struct log_file. */
struct log_status {
    struct log_facts facts;
    double modified;
    uint64_t size;
    const struct name *error, *notice;
    struct damage damaged_tail; /* reread when the file grows; its cause is NULL if there is none */
};

/* A file's current status, and what has been read since its last batch. */
struct file_batch {
    struct log_status status; /* replaces the last one, so a field that is zero has been unset */
    double written_at;        /* Unix time at which the file was seen to grow; 0 if it was not */
    bool is_read;             /* it is the result of a read, and not only a status */
    uint64_t records;
    series_blocks blocks;
    series_datums datums;
    damage_list damage;
    name_list notes;
};

/* A PATH, or a directory under one, that cannot be read. */
struct path_problem {
    const struct name *path, *cause;
    const struct host *host; /* set by the model */
};

enum model_message_kind {
    MESSAGE_FILE_ADDED,
    MESSAGE_BATCH,
    MESSAGE_RESET, /* forget what was read from the file */
    MESSAGE_REMOVED,
    MESSAGE_WRITER,  /* replaces what is known of the job that writes the file */
    MESSAGE_ASSET,   /* replaces the asset with that path; ASSET_NONE only removes it */
    MESSAGE_PROBLEM, /* a NULL cause means that the problem is over */
    MESSAGE_HOST,

    /* These are about another host, but do not come from it. */
    MESSAGE_LINK,
    MESSAGE_FORGET, /* removes all of its files, assets and problems */
};

struct model_message {
    enum model_message_kind kind;
    uint64_t file; /* for the first five kinds: a number that no other file on its host has */
    union {
        struct {
            struct log_origin origin;
            double modified;
        } added;
        struct file_batch batch;
        struct asset asset; /* without its revision */
        struct path_problem problem;
        struct log_writer writer;
        struct host_status status;
        struct link_status link;
    };
    const struct name *host; /* NULL for this machine; paths and runs are named as they are there */
};

void model_message_free(struct model_message *message);

/* Where a loader's messages go. */
struct message_sink {
    /* Takes over what the message owns. */
    void (*take)(void *context, struct model_message *message);
    /* Called when no more messages are ready for now. */
    void (*flush)(void *context);
    void *context;
};

static inline void message_send(const struct message_sink *sink, struct model_message message)
{
    sink->take(sink->context, &message);
}

struct model;

/* Takes over what the message owns. A message about an unknown file, or one that adds a file twice, is ignored. Call
 * model_settle before reading the model. */
void model_apply(struct model *m, struct model_message *message);
/* A sink that applies messages to the model, and settles it when flushed. */
struct message_sink model_sink(struct model *m);
