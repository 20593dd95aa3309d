#include "load/monitor/background_task.h"

#include "os/machine.h"

static void *work(void *argument)
{
    struct background_task *const e = argument;
    e->run(e);
    e->cpu_seconds = machine_thread_usage().cpu_seconds;
    pool_post(e->pool, &e->job);
    return NULL;
}

static void come_back(struct job *job)
{
    struct background_task *const e = (struct background_task *)job;
    background_task_wait(e);
    e->is_out = false;
    if (!job->cancelled)
        e->finish(e);
}

void background_task_start(struct background_task *e, struct pool *pool)
{
    e->job = (struct job){.finish = come_back};
    e->pool = pool;
    e->is_out = true;
    e->is_joined = false;
    e->thread = thread_start(work, e);
}

void background_task_wait(struct background_task *e)
{
    if (e->is_out && !e->is_joined)
        pthread_join(e->thread, NULL);
    e->is_joined = true;
}
