/* Which runs count as repeats of one another. */
#pragma once

#include "base/buffer.h"
#include "model/model.h"
#include "text/regex.h"

enum group_rule { GROUP_NONE, GROUP_BY_SEED, GROUP_BY_FOLDER, GROUP_BY_REGEX, GROUP_BY_HPARAM };

struct group {
    const struct name *name;
    uint32_t position; /* in natural order of name, which is also its colour */
};

/* A zeroed one groups nothing. */
struct grouping {
    enum group_rule rule;
    const struct name *argument; /* the pattern, or the hyperparameters with commas between them */
    struct regex *regex;
    uint64_t version; /* changes with the groups */

    VEC(struct group) groups;
    struct map by_run;
    uint64_t catalogue_version;
};

/* False, with the reason and nothing changed, if a pattern is wrong. */
bool grouping_set(struct grouping *g, enum group_rule rule, const struct name *argument, struct error *err);
/* From seed, folder, regex:PATTERN or hparam:NAME,NAME. */
bool grouping_parse(struct grouping *g, const char *text, struct error *err);
/* After the model or the rule has changed. */
void grouping_sync(struct grouping *g, const struct model *m);
void grouping_free(struct grouping *g);
/* Appends the rule as the words that follow "by". */
void grouping_describe(struct buffer *out, const struct grouping *g);

/* The list that the runs are grouped by; empty under any other rule. */
static inline struct bytes grouping_hparams(const struct grouping *g)
{
    return g->rule == GROUP_BY_HPARAM ? name_bytes(g->argument) : bytes_of("");
}

/* Takes the next name off a list of hyperparameters. A name that some run has may itself hold commas. */
struct bytes grouping_next_hparam(const struct model *m, struct bytes *rest);
/* Frees the key, and names a group by it and by the run's data split, since training and validation are never averaged
 * together. */
const struct name *grouping_name_with_split(struct buffer *key, const struct run *run);

/* NULL if nothing is grouped. */
static inline const struct group *group_of(const struct grouping *g, const struct run *run)
{
    return g && g->rule ? map_get(&g->by_run, map_key(run->name)) : NULL;
}
