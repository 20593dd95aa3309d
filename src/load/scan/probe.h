/* One look at a path, on a worker: all the calls for it that may wait on the file system. */
#pragma once

#include "base/name.h"
#include "base/vec.h"
#include "format/formats.h"
#include "io/file.h"
#include "load/scan/text_files.h"

#include <stdatomic.h>

/* Something in a directory that may be, or hold, a file of ours. */
struct entry {
    char *base;
    const struct format *named_as;
    enum file_type type;
    bool may_be_data; /* its name does not rule out that it is part of a data set */
    size_t text_kind; /* as text_kind_of gives it; TEXT_KINDS for any other file */
};

/* Shared by all probes. */
struct watch_budget {
    int queue; /* of change events; -1 for none */
    atomic_size_t spent;
};

enum listing_need { LIST_IF_OTHER, LIST_IF_CHANGED, LIST_ALWAYS };

struct probe {
    /* What is known, and what is wanted. */
    const struct name *path;    /* a first look at a PATH may complete it */
    struct file_stamp known;    /* as at the last listing; zeroed if there was none */
    const struct format *owner; /* of a directory at or above it; the probe may find that it owns this one */
    enum listing_need need;
    bool is_root, is_first, is_watched;
    bool leads_to_logs;
    bool must_be_log; /* its name leaves no doubt */
    enum text_search search;

    /* What was found. */
    int failure, listing_failure; /* errno */
    bool is_lost_log;             /* a link that must be a log, and leads nowhere */
    struct file_status status;
    bool has_listed;
    VEC(struct entry) entries;             /* in natural order */
    bool has_data_texts, has_data_folders; /* many, of which a few have been found to hold no logs */
    bool is_too_early;                     /* it is too early to decide those two */
    double listing_cost;                   /* in seconds of processor time */
    int watch;                             /* a new one, or -1 */
};

void probe_run(struct probe *p, struct watch_budget *budget);
void probe_free(struct probe *p);

/* Whether a directory's entry of this name would be listed. `owner` is as above. */
bool probe_would_list(const struct format *owner, enum text_search search, const char *base, bool is_directory);
/* Whether a file of that format and name is likely to create a run. */
bool name_promises_run(const struct format *format, const char *base);
