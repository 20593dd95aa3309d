/* What the name of a hyperparameter says about its part in an experiment. */
#pragma once

#include "base/name.h"

/* Whether it only says where a run is kept or what it is called, and so differs in every run. */
bool hparam_is_bookkeeping(const struct name *name);
/* Whether it is that, or says where and when the run took place. */
bool hparam_is_incidental(const struct name *name);
/* Whether it is what repeats of one experiment differ in. */
bool hparam_is_seed(const struct name *name);
