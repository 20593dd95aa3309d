/* When each path is next looked at, and in what order those that are due are taken. Internal to the scanner. */
#pragma once

#include "load/scan/scan_node.h"

#define SCAN_TICK_SECONDS 0.25
#define SCAN_QUIET_SECONDS 2.0

enum { SCAN_LANES = 4 };

/* A PATH has queues of its own, so that one that hangs holds up no other. */
struct scan_root {
    struct scan_node *node;
    bool is_implied;  /* it is the NAME.err of a PATH NAME.out, or the other way */
    bool is_optional; /* it need not exist */
    bool is_outside;
    struct lane {
        VEC(struct scan_node *) nodes;
        size_t taken;
    } lanes[SCAN_LANES];
    size_t jobs_out;
};

/* A zeroed one is empty. */
struct schedule {
    VEC(struct scan_node *) heap; /* the soonest first */
    size_t members[ATTENTIONS];
};

void schedule_set_attention(struct schedule *s, struct scan_node *n, enum attention attention, bool has);
/* For a node that has just been looked at. `now` is a clock_steady time. */
void schedule_later(struct schedule *s, struct scan_node *n, double now);
/* Queues a node that is loose or scheduled; leaves any other as it is. */
void schedule_now(struct schedule *s, struct scan_node *n);
/* Makes a scheduled node loose. */
void schedule_cancel(struct schedule *s, struct scan_node *n);
/* Queues all that is due, and returns the time at which more is. */
double schedule_advance(struct schedule *s, double now);
/* Breadth first, but files before directories, and those with few siblings before those in a crowd. NULL if none. */
struct scan_node *schedule_take(struct scan_root *root);
