/* Which of a run's series the rules look at, by their names. Internal to the findings. */
#pragma once

#include "model/model.h"

enum subject {
    SUBJECT_LOSS,
    SUBJECT_VALIDATION,
    SUBJECT_RATE,
    SUBJECT_PACE,
    SUBJECT_LOSS_PART, /* one of several parts that have all grown, where no total is logged */
    SUBJECTS
};

struct subjects {
    const struct series *of[SUBJECTS]; /* NULL if the run has none that can be judged */
    bool has_growing_weight;           /* of a term of the loss, which may then rise by design */
};

struct subjects subjects_choose(const struct run *run);
