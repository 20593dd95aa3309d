#include "base/pool.h"

#include "base/clock.h"
#include "base/vec.h"
#include "os/machine.h"
#include "os/signals.h"
#include "os/wakeup.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

enum { MOST_DEFAULT_THREADS = 8, STACK_BYTES = 2 << 20, GUARD_BYTES = 256 << 10 };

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

static void *work(void *argument)
{
    struct pool *const p = argument;
    pthread_mutex_lock(&p->lock);
    while (!p->stopping) {
        struct job *const job = queue_pop(p->first.head ? &p->first : &p->rest);
        if (!job) {
            pthread_cond_wait(&p->work_arrived, &p->lock);
            continue;
        }
        pthread_mutex_unlock(&p->lock);
        if (!job->cancelled)
            job->run(job);
        pthread_mutex_lock(&p->lock);
        deliver(p, job);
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

pthread_t thread_start(void *(*body)(void *), void *argument)
{
    sigset_t blocked;
    sigset_t previous;
    sigfillset(&blocked);
    /* A blocked fault would kill the process before the terminal is put back. */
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
    pthread_t thread;
    if (pthread_create(&thread, &attributes, run_thread, call) != 0)
        out_of_memory();
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return thread;
}

int pool_default_threads(void)
{
    const int cpus = machine_cpus();
    return MIN(cpus, MOST_DEFAULT_THREADS);
}

struct pool *pool_create(int threads)
{
    struct pool *const p = xcalloc(1, sizeof *p);
    pthread_mutex_init(&p->lock, NULL);
    pthread_cond_init(&p->work_arrived, NULL);
    p->wake_fd = wakeup_create();
    for (int i = 0; i < threads; i++)
        VEC_PUSH(&p->threads, thread_start(work, p));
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
    pthread_cond_signal(&p->work_arrived);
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
        job->finish(job);
        if (clock_steady() > deadline)
            return true;
    }
}
