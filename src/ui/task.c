#include "ui/task.h"

#include <stdlib.h>

static void dispose(struct task *t)
{
    t->release(t);
    free(t);
}

static void run(struct job *job)
{
    struct task *const t = (struct task *)job;
    t->work(t);
}

static void finish(struct job *job)
{
    struct task *const t = (struct task *)job;
    t->done = true;
    if (job->cancelled)
        dispose(t);
}

void task_start(struct task **slot, struct task *task, struct pool *pool)
{
    task_drop(slot);
    task->job.run = run;
    task->job.finish = finish;
    *slot = task;
    pool_submit(pool, &task->job);
}

void task_drop(struct task **slot)
{
    if (*slot && (*slot)->done)
        dispose(*slot);
    else if (*slot)
        (*slot)->job.cancelled = true;
    *slot = NULL;
}
