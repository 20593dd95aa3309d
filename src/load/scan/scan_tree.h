/* What the scanner knows of the paths under the PATHs, and how a probe or an event changes that. Internal to the
 * scanner. */
#pragma once

#include "base/map.h"
#include "load/scan/probe.h"
#include "load/scan/scanner.h"
#include "load/scan/schedule.h"
#include "os/change_events.h"

struct scan_tree {
    VEC(struct scan_root *) roots;
    enum watch_mode mode;
    file_change_handler *handler;
    void *context;
    struct schedule schedule;
    struct watch_budget watches;
    struct map watched, link_counts;
    size_t sweeping; /* the nodes that a sweep is waiting for */
    uint64_t sweep;  /* counts them */
    double now;
    bool has_several; /* PATHs, so that the names of runs start with theirs */
};

struct probe_item {
    struct scan_node *node;
    struct probe probe;
    bool is_swept;
};

void scan_tree_add_roots(struct scan_tree *t, struct scan_paths paths);
void scan_tree_add_later_root(struct scan_tree *t, const struct name *path, bool is_outside);
void scan_tree_sweep(struct scan_tree *t);
/* For change_events_take, with the tree as the context. */
void scan_tree_take_event(void *context, const struct change_event *event);
/* What to ask about a node that has been taken from its queue. */
struct probe_item scan_tree_begin_probe(const struct scan_tree *t, struct scan_node *n);
/* Takes in the answer and reports what has changed, or queues the node again if the probe was not run. */
void scan_tree_end_probe(struct scan_tree *t, struct probe_item *item, bool was_run);
/* Reports nothing. Probes that are under way must then be ended, before scan_tree_free. */
void scan_tree_remove_all(struct scan_tree *t);
void scan_tree_free(struct scan_tree *t);
