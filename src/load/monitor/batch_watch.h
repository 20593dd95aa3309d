/* What Slurm has said of each job, and when to ask it again. Main thread only. */
#pragma once

#include "load/monitor/background_task.h"
#include "load/monitor/slurm.h"
#include "load/monitor/watched_log.h"

struct batch_watch {
    struct background_task background_task;
    slurm_questions questions;
    bool is_whole;    /* see slurm_ask */
    struct map known; /* an id -> its struct known_job */
};

void batch_watch_init(struct batch_watch *b);
/* Sets each log's found.batch, and starts asking if that is due and some job needs it. */
void batch_watch_update(struct batch_watch *b, const watched_logs *logs, struct pool *pool);
void batch_watch_free(struct batch_watch *b);
