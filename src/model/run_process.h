/* Which process and which Slurm job a run belongs to, from those of its files. Internal to the model. */
#pragma once

#include "model/model.h"

/* Sets run->job. */
void run_find_process(struct run *run);
/* Adds what Slurm says of the job's end to run->facts. */
void run_take_batch_outcome(struct run *run);
/* Adds a point to each of the series that record the job's use of its GPUs. Returns whether it did. */
bool run_sample_gpus(struct run *run);
