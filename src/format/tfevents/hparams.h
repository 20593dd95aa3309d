/* The hyperparameters that the hparams plugin logs at the start of a session. */
#pragma once

#include "base/vec.h"
#include "data/datum.h"

struct hparam {
    const struct name *name;
    struct datum value;
};

typedef VEC(struct hparam) hparam_list;

/* Appends those in a value's plugin content, of which the plugin's other messages have none. Lists and structures
 * become text. False if the content is malformed. */
bool hparams_decode(struct bytes content, hparam_list *out);
