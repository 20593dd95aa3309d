/* The series of --define. Each run that has the names in a definition lists its series among its scalars, unless it has
 * logged that tag itself. They play no part in a run's state or findings. */
#pragma once

#include "data/definition.h"
#include "model/model.h"

/* `texts` maps names to definitions that parse. Returns whether they differ from the last, so that the model needs
 * settling. */
bool model_define(struct model *m, const struct map *texts);
/* NULL if the tag has none. */
const struct definition *model_definition_of(const struct model *m, const struct name *tag);

/* Internal to the model. A run settles with only what it has logged. */
void defined_withdraw(struct run *run);
/* Updates and lists those of the runs that have settled, or with `all` of every run. */
void defined_publish(struct model *m, bool all);
void defined_free_run(struct run *run);
void defined_free(struct model *m);
