/* Which runs are listed, which of those are shown in charts, and which one is selected. Kept by name. */
#pragma once

#include "query/runs/grouping.h"
#include "query/runs/run_filter.h"
#include "query/runs/run_looks.h"
#include "query/view_settings.h"
#include "ui/widget/field.h"

struct run_selection {
    struct field search;
    struct run_filter *filter; /* NULL while there is none */
    struct grouping grouping;
    struct run_looks looks;
    struct comparison_basis basis;
    struct error baseline_error;    /* why the baseline in the settings is not there */
    VEC(const struct run *) listed; /* those that pass the filter, in natural order */
    uint64_t version;               /* changes with `listed`, and with the groups */
    const struct run *selected;     /* one of `listed`; NULL only if that is empty */

    struct run_settings *settings;
    uint64_t model_version, catalogue_version, filter_version, grouping_version;
    const struct name *baseline_sought;
    bool unbound; /* the filter parses, but names something that no run has */
};

void run_selection_init(struct run_selection *s, struct run_settings *settings);
/* For each frame. `now` is Unix time. */
void run_selection_sync(struct run_selection *s, const struct model *model, double now);
/* The run's colour, or its group's while runs are grouped. */
uint32_t run_selection_colour(const struct run_selection *s, const struct run *run);
/* What the screen calls the run. */
static inline const struct name *run_selection_label(const struct run_selection *s, const struct run *run)
{
    return label_set_get(&s->looks.runs, run->name, LABEL_FULL);
}

void run_selection_select(struct run_selection *s, const struct run *run);
/* The position in `listed` of a run with this name, or of where it would be. */
size_t run_selection_position(const struct run_selection *s, const struct name *name);

bool run_selection_is_shown(const struct run_selection *s, const struct run *run);
void run_selection_show(struct run_selection *s, const struct run *run, bool shown);
void run_selection_show_all(struct run_selection *s, bool shown);
/* These two act on some of the listed runs. Toggling shows them all unless they all are shown; isolating twice undoes
 * itself. */
void run_selection_toggle(struct run_selection *s, const struct run *const *runs, size_t count);
void run_selection_isolate(struct run_selection *s, const struct run *const *runs, size_t count);
size_t run_selection_count_shown(const struct run_selection *s, const struct run *const *runs, size_t count);
