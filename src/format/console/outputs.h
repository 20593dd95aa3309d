/* Finds where a job says that it writes, as in "Saving to runs/base" or "View run at URL". */
#pragma once

#include "base/limits.h"
#include "format/batch_builder.h"

/* Those found so far. Plain data. */
struct outputs_seen {
    uint64_t hashes[LIMIT_JOB_OUTPUTS];
    size_t count;
};

/* A quick test of a line's skeleton. */
bool outputs_may_be_in(struct bytes skeleton);
/* Adds a series of KIND_OUTPUT for each place that is new. */
void outputs_take_line(struct outputs_seen *seen, struct bytes line, struct batch_builder *out);
/* Lightning's bar has the number of its logger's folder. */
void outputs_take_version(struct outputs_seen *seen, struct bytes line, struct batch_builder *out);
