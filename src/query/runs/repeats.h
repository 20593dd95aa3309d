/* Finds the runs that repeat one experiment, by their hyperparameters and their names. */
#pragma once

#include "model/model.h"
#include "text/regex.h"

/* Matches what tells the names of repeats apart. */
struct regex *repeats_pattern(void);
/* Fills in the name of the group of each of the model's runs. */
void repeats_find(const struct model *m, struct regex *pattern, const struct name **groups);
