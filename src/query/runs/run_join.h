/* Applies --join and --split to the model. */
#pragma once

#include "model/model.h"
#include "text/regex.h"

/* A zeroed one joins nothing. It must stay in place while the model uses it. */
struct run_join {
    const struct name *pattern;
    struct regex *regex;
};

/* Does nothing if these are in force already. `pattern` is NULL or a valid regex. Returns whether the model needs
 * settling. */
bool run_join_apply(struct run_join *j, struct model *m, const struct name *pattern, bool split);
/* What the pattern, or its first group, matches in a directory's name; the name itself if that is nothing. */
const struct name *run_join_name(const struct run_join *j, const struct name *directory);
