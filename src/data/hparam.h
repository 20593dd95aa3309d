/* A hyperparameter, as a format reads it. */
#pragma once

#include "base/vec.h"
#include "data/datum.h"

struct hparam {
    const struct name *name;
    struct datum value;
};

typedef VEC(struct hparam) hparam_list;
