/* The files of one directory, or of several joined directories: their order, which are duplicates, and which writer
 * wrote each. A set is one source of a job. It becomes a run, a part of one, or one run for each writer. */
#pragma once

#include "model/log_file.h"

/* Why a source is part of a job. Each is about the source and its partner. */
enum join_reason { JOIN_DIRECTORY = 1, JOIN_NAMES = 2, JOIN_IS_NAMED = 4, JOIN_CURVE = 8, JOIN_PROCESS = 16 };

/* Zeroed for a source that is a job by itself. */
struct membership {
    const struct name *job;     /* the name of the job's first source */
    const struct name *partner; /* NULL for that one */
    uint32_t position;          /* among the job's sources */
    uint32_t reasons;
    bool is_earlier_try; /* the job was resumed after it ended */
    bool is_echo;        /* it is a console, and another of the job's has the same lines */
};

struct file_set {
    const struct name *name;
    struct host *host;           /* of the file that it began with */
    const struct name *own_name; /* on that host */
    VEC(struct log_file *) files;
    VEC(uint32_t) writer_of; /* for each file; NO_WRITER if it adds no scalars */
    uint32_t writers;
    enum log_source kind;         /* the first that it has; SOURCE_COUNT if it has none */
    enum log_source first_source; /* the same, of those with scalars */
    bool makes_run, unsettled, has_moved;

    /* See jobs/jobs.h. */
    struct job_source *source;
    struct membership membership;
    VEC(const struct file_set *) offered; /* consoles that its job shares with others */
};

typedef VEC(struct file_set *) set_list;

#define NO_WRITER UINT32_MAX

/* Internal to the model. Sorts the files, and sets each one's `rank`, `is_copy` and `step_shift`. Returns whether any
 * of that has changed. */
bool file_set_arrange(struct file_set *set);
void file_set_free(struct file_set *set);
