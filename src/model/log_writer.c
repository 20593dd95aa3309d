#include "model/log_writer.h"

static bool processes_agree(const struct writer_process *a, const struct writer_process *b)
{
    return a->liveness == b->liveness && a->pid == b->pid && a->host == b->host && a->command == b->command &&
           a->launcher == b->launcher && a->job_id == b->job_id && a->started_at == b->started_at &&
           a->ended_at == b->ended_at && a->opened_at == b->opened_at && a->file_key == b->file_key &&
           a->streams[0] == b->streams[0] && a->streams[1] == b->streams[1] && a->has_written == b->has_written &&
           a->has_moved_on == b->has_moved_on && a->is_interactive == b->is_interactive &&
           a->is_shared == b->is_shared && a->was_shared == b->was_shared && a->pid_relation == b->pid_relation;
}

static bool batch_jobs_agree(const struct batch_job *a, const struct batch_job *b)
{
    return a->id == b->id && a->state == b->state && a->nodes == b->nodes && a->started_at == b->started_at &&
           a->ended_at == b->ended_at && a->time_limit == b->time_limit;
}

bool log_writers_agree(const struct log_writer *a, const struct log_writer *b)
{
    return processes_agree(&a->process, &b->process) && batch_jobs_agree(&a->batch, &b->batch);
}
