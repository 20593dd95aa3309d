#include "base/pool.h"

#include "base/clock.h"
#include "base/vec.h"
#include "os/machine.h"
#include "os/signals.h"
#include "os/wakeup.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>

enum { MOST_DEFAULT_THREADS = 8, STACK_BYTES = 2 << 20, GUARD_BYTES = 256 << 10, STUCK_MILLISECONDS = 50 };

#define LEAST_WAIT_SECONDS 0.0005
/* The next result may take as long as the last, and what the caller then does with both longer still. */
#define ROOM_FACTOR 3

struct queue {
    struct job *head, *tail;
};

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t work_arrived;
    struct queue first, rest, mailbox;
    const void *preferred;
    int wake_fd;
    bool stopping;
    VEC(pthread_t) threads;
    int least, most, allowed, running; /* jobs at a time */
    bool has_lookout;                  /* an idle thread is waiting to see whether the others are stuck */
    uint64_t jobs_done;
};

static void queue_push(struct queue *q, struct job *job)
{
    job->next = NULL;
    *(q->head ? &q->tail->next : &q->head) = job;
    q->tail = job;
}

static void queue_push_front(struct queue *q, struct job *job)
{
    job->next = q->head;
    q->tail = q->head ? q->tail : job;
    q->head = job;
}

static struct job *queue_pop(struct queue *q)
{
    struct job *const job = q->head;
    if (job)
        q->head = job->next;
    return job;
}

static void deliver(struct pool *p, struct job *job)
{
    if (!p->mailbox.head)
        wakeup_signal(p->wake_fd);
    queue_push(&p->mailbox, job);
}

static bool try_thread(void *(*body)(void *), void *argument, pthread_t *out);
static void *work(void *argument);

static bool has_work(const struct pool *p)
{
    return p->first.head || p->rest.head;
}

/* Wakes or starts a thread to take the next job or, if no more jobs may run, to check whether the running ones are
 * stuck. */
static void attend(struct pool *p)
{
    pthread_t thread;
    if (!has_work(p) || p->stopping || p->running == p->most || (p->running >= p->allowed && p->has_lookout))
        return;
    if ((size_t)p->running < p->threads.len)
        pthread_cond_signal(&p->work_arrived);
    else if (try_thread(work, p, &thread))
        VEC_PUSH(&p->threads, thread);
}

/* A job on a dead mount never ends, so it never reports that it waited. Allows one more job if, for a while, none
 * finishes and the CPU is idle. */
static void look_out(struct pool *p)
{
    const uint64_t done_before = p->jobs_done;
    const clock_t busy_before = clock();
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += STUCK_MILLISECONDS * 1000000L;
    until = (struct timespec){until.tv_sec + until.tv_nsec / 1000000000, until.tv_nsec % 1000000000};
    p->has_lookout = true;
    const bool timed_out = pthread_cond_clockwait(&p->work_arrived, &p->lock, CLOCK_MONOTONIC, &until) == ETIMEDOUT;
    p->has_lookout = false;
    const bool was_idle = clock() - busy_before < CLOCKS_PER_SEC / 1000 * STUCK_MILLISECONDS / 4;
    if (timed_out && was_idle && p->jobs_done == done_before)
        p->allowed = MIN(MAX(p->allowed, p->running + 1), p->most);
}

/* Returns whether the job spent most of its time asleep. */
static bool run_job(struct job *job, bool measures)
{
    const struct thread_usage before = measures ? machine_thread_usage() : (struct thread_usage){0};
    const double start = clock_steady();
    if (!job->cancelled)
        job->run(job);
    const double elapsed = clock_steady() - start;
    const struct thread_usage after = measures && elapsed > LEAST_WAIT_SECONDS ? machine_thread_usage() : before;
    return after.sleeps > before.sleeps && after.cpu_seconds - before.cpu_seconds < elapsed / 4;
}

static void *work(void *argument)
{
    struct pool *const p = argument;
    machine_give_way(); /* to the thread that answers keys */
    pthread_mutex_lock(&p->lock);
    while (!p->stopping) {
        if (!has_work(p) || (p->running >= p->allowed && p->has_lookout)) {
            pthread_cond_wait(&p->work_arrived, &p->lock);
        } else if (p->running >= p->allowed) {
            look_out(p);
        } else {
            struct job *const job = queue_pop(p->first.head ? &p->first : &p->rest);
            p->running++;
            attend(p);
            pthread_mutex_unlock(&p->lock);
            const bool waited = run_job(job, p->most > p->least);
            pthread_mutex_lock(&p->lock);
            p->running--;
            p->jobs_done++;
            p->allowed = CLAMP(p->allowed + (waited ? 4 : -2), p->least, p->most);
            deliver(p, job);
        }
    }
    pthread_mutex_unlock(&p->lock);
    return NULL;
}

struct thread_call {
    void *(*body)(void *);
    void *argument;
};

static void *run_thread(void *allocated)
{
    const struct thread_call call = *(struct thread_call *)allocated;
    free(allocated);
    return signals_run_guarded(call.body, call.argument);
}

static bool try_thread(void *(*body)(void *), void *argument, pthread_t *out)
{
    sigset_t blocked;
    sigset_t previous;
    sigfillset(&blocked);
    /* A blocked fault would kill the process before the terminal is restored. */
    const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setguardsize(&attributes, GUARD_BYTES); /* a large frame would step over a single page */
    struct thread_call *const call = xmalloc(sizeof *call);
    *call = (struct thread_call){body, argument};
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    const bool started = pthread_create(out, &attributes, run_thread, call) == 0;
    if (!started)
        free(call);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

int pool_wakeup_create(void)
{
    const int fd = wakeup_create();
    if (fd < 0)
        out_of("file descriptors (see ulimit -n)");
    return fd;
}

pthread_t thread_start(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    if (!try_thread(body, argument, &thread))
        out_of("threads, or of room for their stacks (see ulimit -u and ulimit -v)");
    return thread;
}

int pool_default_threads(void)
{
    const int cpus = machine_cpus();
    return MIN(cpus, MOST_DEFAULT_THREADS);
}

bool pool_is_stretched(struct pool *p)
{
    pthread_mutex_lock(&p->lock);
    const bool is_stretched = p->allowed > p->least;
    pthread_mutex_unlock(&p->lock);
    return is_stretched;
}

struct pool *pool_create_elastic(int threads, int most)
{
    struct pool *const p = xcalloc(1, sizeof *p);
    p->least = p->allowed = threads;
    /* Under an address-space limit, the stacks of many threads would take what the data needs. */
    p->most = MAX(threads, machine_limits_addresses() ? MIN(most, threads + 4) : most);
    pthread_mutex_init(&p->lock, NULL);
    pthread_cond_init(&p->work_arrived, NULL);
    p->wake_fd = pool_wakeup_create();
    pthread_mutex_lock(&p->lock);
    /* The others start as there is work for them, and can be done without. */
    VEC_PUSH(&p->threads, thread_start(work, p));
    pthread_mutex_unlock(&p->lock);
    return p;
}

void pool_destroy(struct pool *p)
{
    pthread_mutex_lock(&p->lock);
    p->stopping = true;
    pthread_cond_broadcast(&p->work_arrived);
    pthread_mutex_unlock(&p->lock);
    VEC_EACH (i, &p->threads)
        pthread_join(p->threads.at[i], NULL);
    struct queue *const queues[] = {&p->mailbox, &p->first, &p->rest};
    for (size_t i = 0; i < COUNT_OF(queues); i++) {
        for (struct job *job; (job = queue_pop(queues[i]));) {
            job->cancelled = true;
            job->finish(job);
        }
    }
    VEC_FREE(&p->threads);
    close(p->wake_fd);
    pthread_cond_destroy(&p->work_arrived);
    pthread_mutex_destroy(&p->lock);
    free(p);
}

static void enqueue(struct pool *p, struct job *job)
{
    if (job->urgent)
        queue_push_front(&p->first, job);
    else
        queue_push(job->group && job->group == p->preferred ? &p->first : &p->rest, job);
}

void pool_submit(struct pool *p, struct job *job)
{
    pthread_mutex_lock(&p->lock);
    enqueue(p, job);
    attend(p);
    pthread_mutex_unlock(&p->lock);
}

void pool_post(struct pool *p, struct job *job)
{
    pthread_mutex_lock(&p->lock);
    deliver(p, job);
    pthread_mutex_unlock(&p->lock);
}

void pool_prefer(struct pool *p, const void *group)
{
    pthread_mutex_lock(&p->lock);
    if (group != p->preferred) {
        struct queue waiting[] = {p->first, p->rest};
        p->first = p->rest = (struct queue){0};
        p->preferred = group;
        for (size_t i = 0; i < COUNT_OF(waiting); i++)
            for (struct job *job; (job = queue_pop(&waiting[i]));)
                enqueue(p, job);
    }
    pthread_mutex_unlock(&p->lock);
}

int pool_fd(const struct pool *p)
{
    return p->wake_fd;
}

bool pool_collect(struct pool *p, double deadline)
{
    for (bool any = false;; any = true) {
        pthread_mutex_lock(&p->lock);
        struct job *const job = queue_pop(&p->mailbox);
        if (job && !p->mailbox.head)
            wakeup_clear(p->wake_fd);
        pthread_mutex_unlock(&p->lock);
        if (!job)
            return any;
        const double start = clock_steady();
        job->finish(job);
        const double now = clock_steady();
        if (now + ROOM_FACTOR * (now - start) > deadline)
            return true;
    }
}
