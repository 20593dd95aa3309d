/* Applies --join, --split and --alias to the model. */
#pragma once

#include "model/model.h"
#include "text/regex.h"

struct alias {
    const struct name *name;
    struct regex *regex;
};

/* A zeroed one joins nothing. It must stay in place while the model uses it. */
struct run_join {
    const struct name *pattern;
    struct regex *regex;
    VEC(struct alias) aliases;
};

/* Does nothing if these are in force already. `pattern` is NULL or a valid regex. `aliases` may be NULL, or is
 * a set of valid names of the form NAME=REGEX that never changes. Returns whether the model needs
 * settling. */
bool run_join_apply(struct run_join *j, struct model *m, const struct name *pattern, bool split,
                    const struct map *aliases);
/* What the pattern, or its first group, matches in a directory's name; the name itself if that is nothing. */
const struct name *run_join_name(const struct run_join *j, const struct name *directory);
