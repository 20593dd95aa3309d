/* How well each checkpoint did in validation, and which of a run's is the best. */
#pragma once

#include "model/model.h"

/* Sets each one's `metric`, `score` and `is_best`. `flipped` may be NULL, or holds the tags for which the guess of
 * which way is better is wrong. */
void checkpoints_judge(listed_checkpoints *all, const struct model *m, const struct map *flipped);
