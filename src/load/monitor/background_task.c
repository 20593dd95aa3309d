#include "load/monitor/background_task.h"

#include "os/machine.h"

static void *work(void *argument)
{
    struct background_task *const task = argument;
    task->run(task);
    task->cpu_seconds = machine_thread_usage().cpu_seconds;
    pool_post(task->pool, &task->job);
    return NULL;
}

static void come_back(struct job *job)
{
    struct background_task *const task = (struct background_task *)job;
    background_task_wait(task);
    task->is_out = false;
    if (!job->cancelled)
        task->finish(task);
}

void background_task_start(struct background_task *task, struct pool *pool)
{
    task->job = (struct job){.finish = come_back};
    task->pool = pool;
    task->is_out = true;
    task->is_joined = false;
    task->thread = thread_start(work, task);
}

void background_task_wait(struct background_task *task)
{
    if (task->is_out && !task->is_joined)
        pthread_join(task->thread, NULL);
    task->is_joined = true;
}
