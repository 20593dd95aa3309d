/* A path that the scanner monitors. Internal to the scanner. */
#pragma once

#include "base/name.h"
#include "base/vec.h"
#include "format/formats.h"
#include "io/file.h"
#include "load/scan/text_files.h"

enum node_presence { ABSENT, IS_FILE, IS_DIRECTORY };

/* A node is in one place at a time. */
enum node_place { NODE_LOOSE, NODE_SCHEDULED, NODE_QUEUED, NODE_BEING_PROBED };

/* Each class shares a rate of checks, so that a large tree costs no more than a small one. */
enum attention {
    ATTENTION_ANY,
    ATTENTION_PARENT, /* a directory above a run's, where the next run is likely to appear */
    ATTENTION_RECENT, /* modified in the last minutes */
    ATTENTION_ACTIVE, /* seen to change in the last minutes */
    ATTENTIONS,
};

struct scan_node {
    struct scan_node *parent;
    struct scan_root *root;
    const struct name *path;
    const char *base;
    const struct name *run; /* the name that a run here would have */
    const struct name *problem;
    const struct format *named_as;
    const struct scan_node *owned; /* the directory, at or above it, that a format owns; or NULL */
    enum text_search search;
    bool has_data_texts; /* see struct probe */
    enum node_presence presence;
    struct file_stamp stamp; /* of a directory, as at its last listing */
    bool is_link, is_listed_as_file, promises_run, checked;
    bool is_late;    /* it appeared after the directory above was first listed */
    bool is_refused; /* a directory that is not entered */
    bool relist;     /* at once, whatever its stamp says */
    bool is_unsure;  /* its last listing may have missed something */
    int watch;
    uint32_t *links_here;
    VEC(struct scan_node *) children; /* in natural order */
    uint32_t subdirectories;

    enum node_place place;
    bool is_wanted_again; /* something happened while it was being probed */
    bool is_swept;        /* a sweep is waiting for a look at it */
    uint64_t sweep;       /* the last one that has reached it */
    bool is_removed;      /* it is freed once it comes back from the queue or the probe */
    bool has_attention[ATTENTIONS];
    double due, changed_at;
    double lists_after; /* a large directory whose changes are irrelevant is not listed again until then */
    size_t heap_index;
};
