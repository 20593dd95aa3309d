/* What the name of a hyperparameter says about its part in an experiment. */
#pragma once

#include "base/name.h"

/* Whether it only says where a run is kept or what it is called, and so differs in every run. */
bool hparam_is_bookkeeping(const struct name *name);
/* Whether it is that, or says where and when the run took place. */
bool hparam_is_incidental(const struct name *name);
/* Whether it is what repeats of one experiment differ in. */
bool hparam_is_seed(const struct name *name);

/* How likely it is to be one that people vary, the likeliest first. */
enum hparam_interest { HPARAM_RATE, HPARAM_KNOB, HPARAM_OTHER, HPARAM_SEED, HPARAM_INCIDENTAL };
enum hparam_interest hparam_interest_of(const struct name *name);
