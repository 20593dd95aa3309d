/* A hyperparameter, as a format reads it. */
#pragma once

#include "base/vec.h"
#include "data/datum.h"

struct hparam {
    const struct name *name;
    struct datum value;
};

typedef VEC(struct hparam) hparam_list;

/* A value that was printed, by Python or as YAML: a number or a boolean if it parses as one, and else text. */
struct datum hparam_from_text(struct bytes text);
/* Stands in for one whose name is too long, and says so. */
struct hparam hparam_past_limit(struct bytes name);
