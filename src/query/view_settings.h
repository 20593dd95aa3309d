/* What the user has chosen to see, and how. Options fill it in, keys change it, and the printing modes read it.
 * Runs and tags are held by name, so the settings do not depend on what has been loaded. A field that has a row in
 * settings/setting_table.c is saved with the view. */
#pragma once

#include "query/chart/plot.h"
#include "query/runs/run_table.h"

struct run_settings {
    const struct name *wanted;   /* the run to select whenever it is listed; may be NULL */
    bool hidden_by_default;      /* set by isolating, so that new runs start hidden */
    struct map exceptions;       /* the names of the runs that differ from that default */
    const struct name *baseline; /* as baseline_find takes it; may be NULL */
    int64_t planned_steps;       /* for every run; 0 for each one's own plan */
};

struct table_settings {
    name_list metrics;
    bool metrics_chosen;  /* by the user; until then they follow the listed runs */
    bool all_hparams;     /* rather than only those that differ */
    bool effects;         /* the hyperparameters' effects take the chart's place */
    const char *sort_key; /* as for --sort, or NULL; on the screen the next two replace it once some run has it */
    struct run_field sort;
    bool reversed;
};

enum pixel_mode { PIXELS_AUTO, PIXELS_KITTY, PIXELS_SIXEL, PIXELS_OFF };

/* No key changes these. */
struct start_settings {
    const char *loggers; /* as for --from; may be NULL */
    const char *pattern; /* for console lines; may be NULL */
    struct map aliases;  /* names of the form NAME=REGEX */
    bool ascii, poll, no_processes;
    enum pixel_mode pixels;
    int64_t jobs; /* 0 for the default */
};

struct view_settings {
    /* On the screen, these are edited in the tab bar, the search fields and the grouping. screen_settings collects
     * them. */
    const char *tab; /* its title, in any case; NULL for the first that has something to show */
    const char *run_regex, *run_filter, *tag_filter, *node_search; /* as typed; may be NULL */
    enum group_rule group_rule;
    const struct name *group_argument;

    /* Panes read and change these in place. */
    const struct name *join; /* a regex that puts directories together as one run; may be NULL */
    bool split;              /* each source of a job, and each concurrent writer, is a run */
    struct map definitions;  /* the name of a derived series -> its whole NAME=EXPRESSION */
    struct run_settings runs;
    const struct name *tags[KIND_COUNT]; /* the tag last chosen in each view; NULL for the leading one */
    struct map pinned;                   /* of scalar tags */
    struct map flipped;                  /* the tags whose better direction is the opposite of the guess */
    struct map unfolded; /* the families of tags that are open in the list, by names such as layer*.bias */
    bool heat_map;       /* show the selected scalar tag's family as a heat map */
    bool tags_by_name;   /* even while the cursor is placed */
    bool merged;         /* the pinned tags, or all those of --plot, share one chart */
    bool grid;           /* or each has a small one */
    struct table_settings table;
    struct plot_settings plot;
    struct start_settings start;
};

static inline struct view_settings view_settings_default(void)
{
    return (struct view_settings){.table = {.sort = run_field_of(FIELD_RUN, NULL)},
                                  .plot = {.smoothing = AUTO_SMOOTHING}};
}
