/* Work that may hang, and so gets a thread of its own. Its data belongs to that thread while it is out. */
#pragma once

#include "base/pool.h"

/* Embed this as the first member of the work's own struct. */
struct background_task {
    struct job job;
    void (*run)(struct background_task *task);
    void (*finish)(struct background_task *task); /* on the main thread, from pool_collect */
    double due;                                   /* the clock_steady time from which it may start again */
    double cpu_seconds;                           /* that its last run took */
    bool is_out;

    struct pool *pool;
    pthread_t thread;
    bool is_joined;
};

void background_task_start(struct background_task *task, struct pool *pool);
/* Waits for its thread. Its `finish` is not called once the pool is being destroyed. */
void background_task_wait(struct background_task *task);
