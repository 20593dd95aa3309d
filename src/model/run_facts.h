/* What a run's files say about its title, its plan and its end. Internal to the model. */
#pragma once

#include "model/model.h"

/* Sets its facts, its job, its faults and when it was updated, once its series are settled. */
void run_sum_up_files(struct run *run);
