/* How runs, or groups of runs, are told apart on a screen: their labels and their colours. */
#pragma once

#include "model/model.h"
#include "query/runs/grouping.h"
#include "text/short_names.h"

enum { RUN_COLOURS = 10 };

struct label_set {
    struct short_names short_names;
    struct map by_name;
    uint64_t signature; /* of what it was built from */
};

/* A zeroed one leaves every name and colour as it is. */
struct run_looks {
    struct label_set runs, groups;
    struct lent_colour {
        const struct name *name; /* of a run or a group */
        uint32_t colour;
    } lent[RUN_COLOURS];
    size_t lent_count;
};

/* Whether the title, which it must have, only repeats the end of its name, or is like W&B's lilac-sun-12. */
bool title_is_generated(const struct run *run);

/* Labels each run by its title or its name, less what they share. It costs little while those stay the same. */
void run_looks_label(struct run_looks *l, const struct run *const *runs, size_t count, const struct grouping *grouping);

/* There are few colours, so runs share them. If few enough runs are shown, this gives each a colour of its own. `among`
 * is how many colours have been given out. */
void run_looks_colour(struct run_looks *l, const struct run *const *shown, size_t count, size_t among,
                      const struct grouping *grouping);
void run_looks_free(struct run_looks *l);

/* The name itself if the set lacks it. */
const struct name *label_set_get(const struct label_set *set, const struct name *name, enum label_form form);

static inline enum label_form label_form_for(const struct label_set *set, int width)
{
    return set->short_names.widest[LABEL_FULL] <= width ? LABEL_FULL : LABEL_BRIEF;
}

/* The run's colour, or its group's. `grouping` may be NULL. */
uint32_t run_looks_colour_of(const struct run_looks *l, const struct grouping *grouping, const struct run *run);
