/* Work that may hang, and so gets a thread of its own. Its data belongs to that thread while it is out. */
#pragma once

#include "base/pool.h"

/* Embed this as the first member of the work's own struct. */
struct errand {
    struct job job;
    void (*run)(struct errand *e);
    void (*finish)(struct errand *e); /* on the main thread, from pool_collect */
    double due;                       /* the clock_steady time from which it may start again */
    double cpu_seconds;               /* that its last run took */
    bool is_out;

    struct pool *pool;
    pthread_t thread;
    bool is_joined;
};

void errand_start(struct errand *e, struct pool *pool);
/* Waits for its thread. Its `finish` is not called once the pool is being destroyed. */
void errand_wait(struct errand *e);
