/* Says in words what is known of jobs, for the screen and for the modes that print. */
#pragma once

#include "base/error.h"
#include "base/human.h"
#include "model/model.h"

/* Their numbers, as 0,1,3. */
void gpus_put_list(struct buffer *out, uint64_t gpus);
/* In GiB, as cards are sold and as nvidia-smi counts. */
struct label gpu_memory_label(double bytes);
/* Leaves the text empty unless the run's Slurm job will reach its time limit before the run reaches its plan. */
struct error time_limit_warning(const struct run *run, int64_t given_steps, double now);
