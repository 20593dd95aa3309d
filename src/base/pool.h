/* Worker threads, and the mailbox through which their results reach the main thread.
 *
 * A job belongs to its worker while `run` executes and to the main thread otherwise, so it needs no lock. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Embed this as the first member of a job's own struct. */
struct job {
    void (*run)(struct job *job);    /* on a worker; skipped if the job is cancelled first */
    void (*finish)(struct job *job); /* on the main thread, always; disposes of the job */
    const void *group;               /* for pool_prefer */
    bool urgent;                     /* the user is waiting for it, so it goes to the front of the queue */
    atomic_bool cancelled;           /* long jobs check this as they go */
    struct job *next;
};

struct pool;

/* While its jobs spend their time waiting, as on a network mount, up to `most` run at once. */
struct pool *pool_create_elastic(int threads, int most);
/* Whether an elastic pool currently allows more than its `threads` jobs at once. */
bool pool_is_stretched(struct pool *p);
/* Waits for the running jobs, then finishes every job that is left as cancelled. */
void pool_destroy(struct pool *p);
/* The CPUs that we may use, capped so as not to slow down training on the same machine. */
int pool_default_threads(void);

void pool_submit(struct pool *p, struct job *job);
/* From any thread: has the main thread finish a job that needs no worker. */
void pool_post(struct pool *p, struct job *job);
/* Jobs of this group, waiting or yet to come, go before others. */
void pool_prefer(struct pool *p, const void *group);

/* Readable while the mailbox holds something. */
int pool_fd(const struct pool *p);
/* Finishes jobs from the mailbox until it is empty or the clock_steady deadline is near. False if there were none. */
bool pool_collect(struct pool *p, double deadline);

/* Starts a thread that takes no signals. Ends the program if the system has no room for one. */
pthread_t thread_start(void *(*body)(void *), void *argument);
/* As wakeup_create, but it ends the program if it fails. */
int pool_wakeup_create(void);
