/* A job's first source may lag behind its others, as a saved state does, or lose its last points when the job is
 * killed. The sources that show the same curve then continue it. Internal to the model. */
#pragma once

#include "model/model.h"

/* Updates the tails of the run's series, which must have been settled, as must its duplicates. Returns whether the
 * run's console is seen to count the same steps as its loggers. */
bool run_continue_series(struct run *run);
