/* Links the runs that are parts of one training. */
#pragma once

#include "data/datum.h"
#include "model/metric_index.h"
#include "model/model.h"

/* For model_settle: sets each run's `relations`. */
void run_relations_link(struct model *m);
/* Whether the new points of a settled run call for that. */
bool run_relations_are_stale(const struct run *run);

/* The run's own hyperparameters, else those of its hparams_run, else those of the nearest run above it. */
struct series_list run_hparams(const struct run *run);
struct datum run_hparam(const struct run *run, const struct name *name);
struct plan run_plan(const struct run *run);
/* As run_scalars, of the run or else of its hparams_run. */
const struct series *run_metric(const struct run *run, const struct name *tag);

/* Whether a run is only a part of others, and so needs no row in a table of runs. */
static inline bool run_is_folded(const struct run *run)
{
    return (run->relations.is_hparams_run || run->relations.is_container) && !run->damaged && !run->nonfinite;
}

/* The last component of a run's name if it names a data split, such as Keras's train and validation; else empty. */
struct bytes run_split_of(const struct name *name);
/* The rest of the name, without the slash before the split. */
struct bytes run_name_without_split(const struct name *name);
/* Whether the name ends with time.time(), as that of the sub-run that add_hparams makes does. */
bool run_is_named_by_time(const struct name *name);
