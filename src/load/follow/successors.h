/* Gives each file that saves all of a run so far its successor (see saved_at in log_format.h), so that of hundreds of
 * checkpoints only the last is read whole. Main thread only; a zeroed one is empty. */
#pragma once

#include "base/map.h"
#include "base/name.h"
#include "base/vec.h"

struct follower;

/* What its follower knows of one such file. */
struct saved_state {
    struct follower *follower;
    const struct name *path;
    int64_t saved_at;
    double modified;
    bool was_tried, has_failed; /* by a read, and by the last one */
};

struct successors {
    struct map by_run; /* -> its struct state_list */
    VEC(struct state_list *) changed;
};

/* The state must stay where it is until it is removed. */
void successors_add(struct successors *s, const struct name *run, struct saved_state *state);
void successors_note_change(struct successors *s, const struct name *run);
void successors_remove(struct successors *s, const struct name *run, const struct saved_state *state);
/* Tells the followers of the runs that have changed. */
void successors_update(struct successors *s);
/* After all have been removed. */
void successors_free(struct successors *s);
