/* One metric has several spellings, such as val/loss and eval_loss. Main thread only. */
#pragma once

#include "model/model.h"

/* The same for all spellings of a metric, and for the tags that --alias joins to it. */
uint64_t metric_id(const struct model *m, const struct name *tag);
/* As metric_meaning, worked out once for each tag_pattern. */
struct tag_meaning tag_meaning_of(const struct model *m, const struct name *tag);
/* The run's scalar series with that tag, or else with another spelling of it. NULL if it has none, or several of
 * which none is the nearest. */
const struct series *run_scalars(const struct run *run, const struct name *tag);

/* Internal to the model. */
struct metric_index *metric_index_create(void);
/* For when the run's series have changed. */
void metric_index_clear(struct metric_index *index);
void metric_index_free(struct metric_index *index);
/* A hash that is the same for tags that differ only in numbers that stand alone, as in layer_0/loss, so that thousands
 * are worked out as one. */
uint64_t tag_pattern(const struct name *tag);
