/* Slow work that a pane is waiting to show. A pane keeps one slot for each such thing; starting another task in a
 * slot cancels the one before. */
#pragma once

#include "base/pool.h"

/* The first member of the pane's own struct, which holds copies of its inputs, and its results. */
struct task {
    struct job job;
    void (*work)(struct task *t);    /* on a worker; long work checks job.cancelled */
    void (*release)(struct task *t); /* on the main thread: frees what the struct holds, but not the struct */
    bool done;                       /* until then, only the inputs may be read */
};

/* Takes over a task from xcalloc, with `work` and `release` set. The screen is redrawn when it is done. */
void task_start(struct task **slot, struct task *task, struct pool *pool);
void task_drop(struct task **slot);
