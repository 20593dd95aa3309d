/* Which of a run's series the rules look at, by their names. Internal to the findings. */
#pragma once

#include "model/model.h"

enum subject { SUBJECT_LOSS, SUBJECT_VALIDATION, SUBJECT_RATE, SUBJECT_PACE, SUBJECTS };

/* Sets each to NULL if the run has none that can be judged. */
void subjects_choose(const struct run *run, const struct series *out[SUBJECTS]);
