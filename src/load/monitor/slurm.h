/* Asks Slurm about jobs. Any thread. */
#pragma once

#include "base/vec.h"
#include "model/log_writer.h"

struct slurm_question {
    const struct name *id;
    struct batch_job answer; /* zeroed if Slurm does not know the job */
};

typedef VEC(struct slurm_question) slurm_questions;

/* Runs squeue once, and then sacct once for the jobs that have left the queue. Each is killed if it takes too long.
 * Returns false if an answer may be missing for a passing reason. */
bool slurm_ask(const slurm_questions *questions);
/* Answers from lines of ID|RAW ID|STATE|NODES|SUBMITTED|STARTED|ENDED|TIME LIMIT, with Unix times. The last line for a
 * job counts. */
void slurm_take_reply(struct bytes reply, const slurm_questions *questions);
